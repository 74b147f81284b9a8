"""This library's own JSONL: one document a line, with `text` and `triplets`."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from ..errors import RelvalError
from ..gold import UNTYPED
from . import fields
from .locate import as_written, closest_pair, find_occurrences
from .offsets import char_mention
from .record import Mention, Record

NOT_IN_TEXT = "head or tail is not in the text"


def mention_candidates(text: str, value: Any, where: str) -> list[Mention]:
    """Where a mention, head or tail may be: at its offsets, or else at each occurrence."""
    if isinstance(value, str):
        value = {"text": value}
    if not isinstance(value, dict) or all(value.get(k) is None for k in ("text", "start", "end")):
        raise fields.unexpected(
            where, "a mention: a string, or an object with 'text' or 'start' and 'end'", value
        )
    label = fields.name(value, "label", where) or UNTYPED
    quoted = None if value.get("text") is None else fields.string(value, "text", where)
    if quoted is not None and value.get("start") is None and value.get("end") is None:
        return [Mention(start, end, label) for start, end in find_occurrences(text, quoted)]
    start, end = fields.integer(value, "start", where), fields.integer(value, "end", where)
    return [char_mention(text, start, end, label, where, quoted)]


def read_mentions(text: str, row: fields.Row, where: str) -> tuple[list[Mention], int]:
    """A row's `mentions`, and how many of them are not in the text."""
    found = [mention_candidates(text, v, where) for v in fields.items(row, "mentions", where)]
    return list(dict.fromkeys(m for each in found for m in each)), found.count([])


def read_meta(row: fields.Row, where: str) -> fields.Row | None:
    return None if row.get("meta") is None else fields.as_object(row["meta"], f"{where}, in 'meta'")


def read(path: Path) -> Iterator[Record]:
    for where, row in fields.read_rows(path):
        yield _record(row, where)


def _record(row: fields.Row, where: str) -> Record:
    record = Record(where, fields.string(row, "text", where))
    if "relations" in row or not {"mentions", "negatives"} & row.keys():
        fields.required(row, "triplets", where)
    record.id = None if row.get("id") is None else str(row["id"])
    record.meta = read_meta(row, where) or {}
    record.all_mentions = row.get("mentions") is not None
    record.mentions, absent = read_mentions(record.text, row, where)
    record.notes["mentions that are not in the text"] += absent
    marked = {(m.start, m.end): m for m in reversed(record.mentions)}

    def locate(head: Any, tail: Any) -> tuple[Mention, Mention] | None:
        return locate_pair(record.text, head, tail, where, marked)

    for triplet in fields.objects(row, "triplets", where):
        pair = locate(*(fields.required(triplet, role, where) for role in ("head", "tail")))
        if triplet.get("valid") is False:
            record.skipped["marked as not valid"] += 1
        elif pair is None:
            record.skip(NOT_IN_TEXT)
        else:
            record.relate(pair[0], fields.name(triplet, "label", where), pair[1])

    if row.get("negatives") is not None:
        pairs = [locate(*_ends(value, where)) for value in fields.items(row, "negatives", where)]
        record.notes["negatives that are not in the text"] += pairs.count(None)
        record.negatives = [way for pair in pairs if pair for way in (pair, (pair[1], pair[0]))]
        record.negatives += [(r.tail, r.head) for r in record.relations]
    return record


def locate_pair(
    text: str, head: Any, tail: Any, where: str, marked: Mapping[tuple[int, int], Mention]
) -> tuple[Mention, Mention] | None:
    """The two occurrences that a head and a tail most likely mean; None if either is absent.

    Those among the `marked` mentions come first, then those in the same letter case.
    """

    def likely(value: Any, found: list[Mention]) -> Sequence[Mention]:
        known = [(m, marked[m.start, m.end]) for m in found if (m.start, m.end) in marked]
        typed = [m if k.label == UNTYPED else k for m, k in known]
        phrase = value if isinstance(value, str) else value.get("text") or ""
        return as_written(text, phrase, typed or found)

    heads, tails = (mention_candidates(text, value, where) for value in (head, tail))
    if not heads or not tails:
        return None
    return (
        closest_pair(likely(head, heads), likely(tail, tails))
        or closest_pair(heads, tails)
        or (heads[0], tails[0])
    )


def _ends(negative: Any, where: str) -> list[Any]:
    if isinstance(negative, dict):
        return [fields.required(negative, role, where) for role in ("head", "tail")]
    if isinstance(negative, list) and len(negative) == 2:
        return negative
    raise RelvalError(
        f"{where}: a negative is an object with 'head' and 'tail', not {fields.show(negative)}"
    )
