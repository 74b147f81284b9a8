"""FewRel: a JSON object that gives each relation a list of sentences with a head and a tail."""

from collections.abc import Iterator
from pathlib import Path

from ..files import display_name
from . import fields
from .locate import closest_pair
from .offsets import check_name, record_from_tokens, token_mention
from .record import Mention, Record


def read(path: Path) -> Iterator[Record]:
    for where, relations in fields.read_rows(path):
        for label, rows in relations.items():
            if not isinstance(rows, list) or not all(isinstance(row, dict) for row in rows):
                raise fields.unexpected(where, "a list of records under each key", relations)
            for place, row in fields.numbered(rows, f"{display_name(path)}, {label}"):
                record = record_from_tokens(fields.strings(row, "tokens", place), place)
                heads, tails = (_occurrences(record, row, role) for role in ("h", "t"))
                head, tail = closest_pair(heads, tails) or (heads[0], tails[0])
                record.mentions, record.negatives, record.all_mentions = [head, tail], [], False
                record.relate(head, fields.as_name(label, "a label", place), tail)
                record.notes["repeated heads or tails (took the nearest two)"] += (
                    len(heads) + len(tails) > 2
                )
                yield record


def _occurrences(record: Record, row: fields.Row, role: str) -> list[Mention]:
    where = record.where
    mentions = []
    match entity := fields.required(row, role, where):
        case [name, _, [*places]] if places and all(p and isinstance(p, list) for p in places):
            for place in places:
                tokens = [fields.as_integer(i, "a token position", where) for i in place]
                mentions.append(token_mention(record, min(tokens), max(tokens), None))
                check_name(record, mentions[-1], fields.as_name(name, "a name", where))
            return mentions
    raise fields.unexpected(where, f"{role!r} to be [name, id, [token positions, ...]]", entity)
