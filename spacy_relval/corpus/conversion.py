"""Records to gold DocBins, under the labels that the user wants."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from spacy.language import Language

from ..files import as_unicode, read_json
from ..terminal import counted
from .docs import record_to_doc, write_docbins
from .parsing import fields
from .record import Record


def read_label_names(path: Path) -> dict[str, str]:
    """A JSON object from label to name; or to [name, description], as FewRel's pid2name.json."""
    names = {}
    for label, value in fields.as_object(read_json(path), str(path)).items():
        name = value[0] if isinstance(value, list) and value else value
        names[label] = fields.as_string(name, f"the name of {label!r}", str(path)).strip()
    return names


def write_parts(nlp: Language, parts: Mapping[Path, Sequence[Record]]) -> None:
    write_docbins({path: (record_to_doc(nlp, r) for r in rs) for path, rs in parts.items()})
    for path, records in parts.items():
        labels = [relation.label for record in records for relation in record.relations]
        mentions = sum(len(record.mentions) for record in records)
        sizes = len(records), mentions, len(labels), len(set(labels))
        described = map(counted, sizes, ("document", "mention", "triplet", "label"))
        print(f"Out: {as_unicode(path)}: {', '.join(described)}")
        if not labels:
            print(f"Warning: {path} has no triplets, so scores on it will mean nothing")
