"""Annotations in any format to a gold DocBin, with an optional development split."""

from pathlib import Path

from ..errors import RelvalError
from ..files import read_json
from .docs import blank_pipeline, record_to_doc, write_docbins
from .load import Corpus, describe_output
from .parsing import fields
from .split import split_off


def read_label_names(path: Path) -> dict[str, str]:
    """A JSON object from label to name; or to [name, description], as FewRel's pid2name.json."""
    names = {}
    for label, value in fields.as_object(read_json(path), str(path)).items():
        name = value[0] if isinstance(value, list) and value else value
        names[label] = fields.as_string(name, f"the name of {label!r}", str(path)).strip()
    return names


def write_corpus(
    corpus: Corpus, output: Path, lang: str, dev: Path | None, dev_share: float, seed: int
) -> list[str]:
    """Write the records, some of them to `dev` if that is given, and describe each file."""
    if not 0 < dev_share < 1:
        raise RelvalError(f"--dev-share is {dev_share}, but must lie between 0 and 1")
    nlp = blank_pipeline(lang)
    outputs = {output: corpus.records}
    if dev is not None:
        outputs[output], outputs[dev] = split_off(corpus.records, dev_share, seed)
    write_docbins({path: (record_to_doc(nlp, r) for r in rs) for path, rs in outputs.items()})
    lines = [describe_output(path, records) for path, records in outputs.items()]
    parts = dict.fromkeys(record.part for record in corpus.records if record.part)
    if len(parts) > 1:
        lines.append(f"Warning: this mixes the parts {', '.join(parts)}; --part picks one")
    return lines
