"""From a file or folder of annotations to tidy records, with an account of what was left out."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from ..errors import RelvalError
from ..files import display_name
from .formats import Format, files_under, list_files, plain_suffix, read_file
from .record import Record
from .tidy import NEGATIVE, NO_LABEL, tidy

_PLACES_SHOWN = 20


@dataclass
class Corpus:
    records: list[Record]
    """The records to use."""
    report: list[str]
    """Lines for the user: what came in, and what was left out and why."""


def parse_labels(values: Iterable[str]) -> list[str]:
    """Labels from repeated or comma-separated options."""
    return [label.strip() for value in values for label in value.split(",") if label.strip()]


def annotation_files(path: Path, format: Format) -> list[Path]:
    if not path.is_dir():
        return [path]
    files = [file for file in files_under(path) if plain_suffix(file) in format.suffixes]
    files = [file for file in files if file.name != "pid2name.json"]  # FewRel's label names
    if not files:
        raise RelvalError(
            f"{path}: this folder has no {' or '.join(format.suffixes)} file. "
            f"The format {format.name} is {format.expects}"
        )
    return files


def load(
    path: Path,
    format: Format,
    negative_labels: Sequence[str] = (),
    names: Mapping[str, str] | None = None,
    part: str | None = None,
) -> Corpus:
    """Read a file or folder. `names` renames labels; `part` picks from a file that has parts."""
    name = display_name(path)
    files = annotation_files(path, format)
    records = [record for file in files for record in read_file(file, format)]
    if part is not None and not (records := [r for r in records if r.part == part]):
        raise RelvalError(f"{name} has no part named {part!r}")
    labels = {relation.label.casefold() for record in records for relation in record.relations}
    for record in records:
        tidy(record, [*format.negative_labels, *negative_labels], names or {})
    _check_usable(name, format, records)

    report = _report(name, records)
    if path.is_dir():
        used = {*files, *(f.with_suffix(".txt") for f in files if format.name == "brat")}
        if others := [file for file in files_under(path) if file not in used]:
            report.append(f"  passed over: {list_files(others, path)}")
    report += [
        f"  no relation has the negative label {label!r}"
        for label in negative_labels
        if label.casefold() not in labels
    ]
    report += _look_alikes("labels", (x.label for r in records for x in r.relations))
    report += _look_alikes("mention types", (m.label for r in records for m in r.mentions))
    records = [record for record in records if not record.left_out]
    if format.lists_pairs and not any(map(_has_negative, records)):
        _assume_negatives(records)
        report.append("  only related pairs are listed, so a text's other pairs count as unrelated")
    return Corpus(records, report)


def _has_negative(record: Record) -> bool:
    return any(reason.startswith(NEGATIVE) for reason in record.skipped)


def _assume_negatives(records: Sequence[Record]) -> None:
    """Training needs negatives. A text that returns in another record may have more relations."""
    times = Counter(record.text for record in records)
    for record in records:
        if times[record.text] == 1:
            record.negatives = None


def _check_usable(name: str, format: Format, records: Sequence[Record]) -> None:
    """Refuse a file of which nothing would be left to learn from."""
    if any(record.relations or _has_negative(record) for record in records):
        return
    if reasons := _total(record.skipped for record in records):
        causes = "; ".join(
            ", first in ".join([f"{reason}: {number:,}", *_places(records, reason)[:1]])
            for reason, number in reasons.items()
        )
        advice = ". `convert --default-label NAME` gives them a label" * (NO_LABEL in reasons)
        raise RelvalError(f"{name}: none of its relations can be used ({causes}){advice}")
    if all(record.left_out for record in records):
        raise RelvalError(f"{name}: none of its records can be used ({records[0].left_out})")
    if format.if_no_relations:
        raise RelvalError(f"{name}: this export holds no relations. {format.if_no_relations}")


def _look_alikes(kind: str, labels: Iterable[str]) -> list[str]:
    """Warn of labels that differ only in letter case, letter width or separators."""
    spellings: dict[str, list[str]] = {}
    for label in sorted(set(labels)):
        plain = re.sub(r"(?<=\w)[\s_-]+(?=\w)|\.$", "", unicodedata.normalize("NFKC", label))
        spellings.setdefault(plain.casefold(), []).append(label)
    return [
        f"  Warning: these {kind} look alike, but are kept apart: {', '.join(map(repr, alike))}"
        for alike in spellings.values()
        if len(alike) > 1
    ]


def _report(name: str, records: Sequence[Record]) -> list[str]:
    relations = sum(len(r.relations) + r.skipped.total() for r in records)
    lines = [f"In: {name}: {count(len(records), 'record')}, {count(relations, 'relation')}"]
    for reason, number in Counter(r.left_out for r in records if r.left_out).items():
        lines.append(f"  {count(number, 'record')} left out: {reason}")
    for reason, number in _total(r.skipped for r in records).items():
        if reason.startswith(NEGATIVE):
            lines.append(f"  {count(number, 'relation')} {reason}")
            continue
        lines.append(f"  {count(number, 'relation')} skipped: {reason}")
        places = _places(records, reason)
        lines += [f"    {place}" for place in places[:_PLACES_SHOWN]]
        if len(places) > _PLACES_SHOWN:
            lines.append(f"    and {count(len(places) - _PLACES_SHOWN, 'more place')}")
    lines += [f"  {note}: {number:,}" for note, number in _total(r.notes for r in records).items()]
    return lines


def _places(records: Sequence[Record], reason: str) -> list[str]:
    faults = (fault for record in records for fault in record.faults)
    return list(dict.fromkeys(where for cause, where in faults if cause == reason))


def _total(counters: Iterable[Counter[str]]) -> Counter[str]:
    total: Counter[str] = Counter()
    for counter in counters:
        total.update(counter)
    return +total


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"


def describe_output(path: Path, records: Sequence[Record]) -> str:
    labels = {relation.label for record in records for relation in record.relations}
    return (
        f"Out: {path}: {count(len(records), 'document')}, "
        f"{count(sum(len(r.mentions) for r in records), 'mention')}, "
        f"{count(sum(len(r.relations) for r in records), 'triplet')}, {count(len(labels), 'label')}"
    )
