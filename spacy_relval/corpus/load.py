"""From a file or folder of annotations to tidy records, with an account of what was left out."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from ..errors import RelvalError
from .formats import Format, files_under, plain_suffix, read_file
from .record import Record
from .tidy import NEGATIVE, tidy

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
    if not files:
        raise RelvalError(
            f"{path}: this folder has no {' or '.join(format.suffixes)} file. "
            f"The format {format.name} is {format.expects}"
        )
    return files


def load(path: Path, format: Format, negative_labels: Sequence[str] = ()) -> Corpus:
    files = annotation_files(path, format)
    records = [record for file in files for record in read_file(file, format)]
    for record in records:
        tidy(record, [*format.negative_labels, *negative_labels])
    return Corpus([r for r in records if not r.left_out], _report(path, records))


def _report(path: Path, records: Sequence[Record]) -> list[str]:
    relations = sum(len(r.relations) + r.skipped.total() for r in records)
    lines = [f"In: {path}: {count(len(records), 'record')}, {count(relations, 'relation')}"]
    for reason, number in Counter(r.left_out for r in records if r.left_out).items():
        lines.append(f"  {count(number, 'record')} left out: {reason}")
    whole = {r.left_out for r in records}
    for reason, number in _total(r.skipped for r in records).items():
        if reason.startswith(NEGATIVE):
            lines.append(f"  {count(number, 'relation')} {reason}")
            continue
        lines.append(f"  {count(number, 'relation')} skipped: {reason}")
        places = [] if reason in whole else [r.where for r in records if r.skipped[reason]]
        lines += [f"    {place}" for place in places[:_PLACES_SHOWN]]
        if len(places) > _PLACES_SHOWN:
            lines.append(f"    and {count(len(places) - _PLACES_SHOWN, 'more record')}")
    lines += [f"  {note}: {number:,}" for note, number in _total(r.notes for r in records).items()]
    return lines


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
