"""From a file or folder of annotations to tidy records, with an account of what was left out."""

import re
import sys
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from ..errors import RelvalError
from ..files import display_name, read_json
from ..schema.names import fold, look_alikes
from .account import check_readable, first_fault, has_faults, places, report, total
from .formats.choice import Format, files_under, find_format, list_files, plain_suffix, read_file
from .parsing import fields
from .record import BROKEN, NO_MENTION, Record
from .tidy import NO_LABEL, settle, tidy

_NO_ANNOTATIONS = re.compile(
    r"(pid2name|.*(rel2id|ner2id|_types))\.json|(readme|licen[cs]e)\.txt", re.IGNORECASE
)
"""What FewRel, OpenNRE, SpERT and others keep beside their annotations."""


@dataclass
class Corpus:
    records: list[Record]
    """The records to use."""
    report: list[str]
    """Lines for the user: what came in, and what was left out and why."""
    has_faults: bool


def annotation_files(path: Path, format: Format) -> list[Path]:
    if not path.is_dir():
        return [path]
    files = [file for file in files_under(path) if plain_suffix(file) in format.suffixes]
    files = [file for file in files if not _NO_ANNOTATIONS.fullmatch(file.name)]
    if not files:
        raise RelvalError(
            f"{path}: this folder has no {' or '.join(format.suffixes)} file. {format.hint}"
        )
    empty = {file for file in files if file.is_file() and not file.stat().st_size}
    return files if format.standoff else [file for file in files if file not in empty] or files


def read_places(path: Path, format: Format) -> list[Path]:
    """Where no DocBin may be written: on a file that is read, or among DocBins that are."""
    return [path] if ".spacy" in format.suffixes else annotation_files(path, format)


def load(
    path: Path,
    format: Format,
    negative_labels: Sequence[str] = (),
    names: Mapping[str, str] | None = None,
    part: str | None = None,
) -> Corpus:
    """Read a file or folder. `names` renames labels; `part` picks from a file that has parts."""
    name = display_name(path)
    files = _read_files(path, format)
    records = [record for each in files.values() for record in each]
    if part is not None and not (records := [r for r in records if r.part == part]):
        raise RelvalError(f"{name} has no part named {part!r}")
    if format.merge:
        format.merge(records)
    labels = {relation.label.casefold() for record in records for relation in record.relations}
    for record in records:
        tidy(record, [*format.negative_labels, *negative_labels], names)
    _check_usable(name, format, records)
    assumes = format.lists_pairs and not any(record.denied for record in records)
    if assumes:
        _assume_negatives(records)
    for record in records:
        settle(record)

    lines = report(name, records)
    if path.is_dir():
        used = {*files, *(f.with_suffix(".txt") for f in files if format.standoff)}
        if others := [file for file in files_under(path) if file not in used]:
            lines.append(f"  passed over: {list_files(others, path)}")
    lines += [
        f"  no relation has the negative label {label!r}"
        for label in negative_labels
        if label.casefold() not in labels
    ]
    types = {mention.label for record in records for mention in record.mentions}
    kept = {relation.label for record in records for relation in record.relations}
    lines += [
        f"  Warning: these {kind} look alike, but are kept apart: {', '.join(map(repr, alike))}"
        for kind, spelled in (("labels", kept), ("mention types", types))
        for alike in look_alikes(sorted(spelled), lambda name: fold(name.removesuffix(".")))
    ]
    if assumes:
        lines.append("  only related pairs are listed, so a text's other pairs count as unrelated")
    return Corpus([record for record in records if not record.left_out], lines, has_faults(records))


def load_native(path: Path) -> list[Record]:
    """For a command that gives no report, unless something was left out."""
    corpus = load(path, find_format("jsonl"))
    if corpus.has_faults:
        print(*corpus.report, sep="\n", file=sys.stderr)
    return corpus.records


def _read_files(path: Path, format: Format) -> dict[Path, list[Record]]:
    """The records of each file that has any."""
    name = display_name(path)
    files = {file: list(read_file(file, format)) for file in annotation_files(path, format)}
    files = {file: records for file, records in files.items() if records}
    if not files:
        raise RelvalError(f"{name}: no records. {format.hint}")
    # Where a file is one document, it is the folder that is read rightly or not.
    whole = {path: [record for records in files.values() for record in records]}
    for source, records in (whole if format.standoff else files).items():
        check_readable(display_name(source), records, f". {format.hint}")
    return files


def _assume_negatives(records: Sequence[Record]) -> None:
    """Training needs negatives. A text that returns in another record may have more relations."""
    times = Counter(record.text for record in records)
    for record in records:
        if times[record.text] == 1:
            record.negatives = None


def _check_usable(name: str, format: Format, records: Sequence[Record]) -> None:
    """Refuse a file of which nothing would be left to learn from."""
    if any(record.relations or record.denied for record in records):
        return
    reasons = total(record.skipped for record in records)
    is_hurt = reasons.keys() & {BROKEN, NO_MENTION} or any(r.left_out == BROKEN for r in records)
    if is_hurt and (fault := first_fault(records)):
        raise RelvalError(f"{fault}; no relation of {name} can be used. {format.hint}")
    if reasons:
        causes = "; ".join(
            ", first in ".join([f"{reason}: {number:,}", *places(records, reason)[:1]])
            for reason, number in reasons.items()
        )
        advice = ". `convert --default-label NAME` gives them a label" * (NO_LABEL in reasons)
        raise RelvalError(f"{name}: none of its relations can be used ({causes}){advice}")
    if all(record.left_out for record in records):
        raise RelvalError(f"{name}: none of its records can be used ({records[0].left_out})")
    if format.if_no_relations:
        raise RelvalError(f"{name}: this export holds no relations. {format.if_no_relations}")


def read_label_names(path: Path) -> dict[str, str]:
    """A JSON object from label to name; or to [name, description], as FewRel's pid2name.json."""
    names = {}
    for label, value in fields.as_object(read_json(path), str(path)).items():
        name = value[0] if isinstance(value, list) and value else value
        names[label] = fields.as_string(name, f"the name of {label!r}", str(path)).strip()
    return names
