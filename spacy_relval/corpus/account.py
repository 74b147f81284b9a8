"""The account of a corpus: what came in, what was left out, and whether that is too much."""

from collections import Counter
from collections.abc import Iterable, Sequence

from ..errors import RelvalError
from ..terminal import counted
from .record import BROKEN, Record
from .tidy import NEGATIVE

_PLACES_SHOWN = 20
_FEW = 2
"""So few faults say nothing about a file, however small it is."""


def total(counters: Iterable[Counter[str]]) -> Counter[str]:
    return sum(counters, Counter())


def _lost_mentions(records: Sequence[Record], reason: str) -> list[str]:
    return [where for record in records for cause, where in record.lost_mentions if cause == reason]


def places(records: Sequence[Record], reason: str) -> list[str]:
    """Of the relations that were skipped for this reason."""
    return [where for record in records for cause, where in record.faults if cause == reason]


def _relations(records: Sequence[Record]) -> int:
    return sum(len(record.relations) + record.skipped.total() for record in records)


def _broken(records: Sequence[Record]) -> dict[str, list[str]]:
    return {
        "record": [record.where for record in records if record.left_out == BROKEN],
        "mention": _lost_mentions(records, BROKEN),
        "relation": places(records, BROKEN),
    }


def first_fault(records: Sequence[Record]) -> str | None:
    return next((faults[0] for faults in _broken(records).values() if faults), None)


def has_faults(records: Sequence[Record]) -> bool:
    return any(record.left_out or record.lost_mentions or record.faults for record in records)


def check_readable(name: str, records: Sequence[Record], hint: str = "") -> None:
    """Refuse a file in which most records, mentions or relations are broken: it is misread."""
    broken = _broken(records)
    mentions = sum(len(record.mentions) + len(record.lost_mentions) for record in records)
    sizes = {"record": len(records), "mention": mentions, "relation": _relations(records)}
    for kind, faults in broken.items():
        is_all = kind == "record" and len(faults) == sizes[kind] > 0
        if is_all or len(faults) > max(sizes[kind] / 2, _FEW):
            share = f" (broken in {name}: {len(faults):,} of {counted(sizes[kind], kind)})"
            raise RelvalError(faults[0] + share * (sizes[kind] > 1) + hint)


def report(name: str, records: Sequence[Record]) -> list[str]:
    sizes = f"{counted(len(records), 'record')}, {counted(_relations(records), 'relation')}"
    lines = [f"In: {name}: {sizes}"]
    for reason in dict.fromkeys(record.left_out for record in records if record.left_out):
        left_out = [record.where for record in records if record.left_out == reason]
        lines += [f"  {counted(len(left_out), 'record')} left out: {reason}", *_listed(left_out)]
    for reason in dict.fromkeys(cause for record in records for cause, _ in record.lost_mentions):
        lost = _lost_mentions(records, reason)
        lines += [f"  {counted(len(lost), 'mention')} left out: {reason}", *_listed(lost)]
    for reason, number in total(record.skipped for record in records).items():
        fate = reason if reason.startswith(NEGATIVE) else f"skipped: {reason}"
        lines += [f"  {counted(number, 'relation')} {fate}", *_listed(places(records, reason))]
    lines += [f"  {note}: {number:,}" for note, number in total(r.notes for r in records).items()]
    return lines


def _listed(faults: Sequence[str]) -> list[str]:
    faults = list(dict.fromkeys(faults))
    lines = [f"    {fault}" for fault in faults[:_PLACES_SHOWN]]
    if len(faults) > _PLACES_SHOWN:
        lines.append(f"    and {counted(len(faults) - _PLACES_SHOWN, 'more place')}")
    return lines
