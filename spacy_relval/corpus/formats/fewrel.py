"""FewRel: a JSON object that gives each relation a list of sentences with a head and a tail."""

from collections.abc import Iterator
from pathlib import Path

from ...errors import RelvalError
from ...files import display_name
from ..parsing import fields
from ..parsing.grounding import closest_pair
from ..parsing.offsets import check_name, set_words, token_mention
from ..record import Mention, Record
from .semeval import relate_pair


def read(path: Path) -> Iterator[Record]:
    return fields.read_each(_rows(path), _fill)


def _rows(path: Path) -> fields.Scanned:
    """Each record, with its label put in."""
    for where, relations in fields.read_rows(path):
        if not all(isinstance(rows, list) for rows in relations.values()):
            raise fields.unexpected(where, "a list of records under each key", relations)
        for label, rows in relations.items():
            for place, row in fields.numbered(rows, f"{display_name(path)}, {label}"):
                yield place, row if isinstance(row, RelvalError) else {**row, "relation": label}


def _fill(record: Record, row: fields.Row) -> None:
    set_words(record, fields.strings(row, "tokens", record.where))
    heads, tails = (_occurrences(record, row, role) for role in ("h", "t"))
    head, tail = closest_pair(heads, tails) or (heads[0], tails[0])
    relate_pair(record, head, fields.name(row, "relation", record.where), tail)
    record.notes["repeated heads or tails (took the nearest two)"] += len(heads) + len(tails) > 2


def _occurrences(record: Record, row: fields.Row, role: str) -> list[Mention]:
    where = record.where
    mentions = []
    match entity := fields.required(row, role, where):
        case [name, _, [*places]] if places and all(p and isinstance(p, list) for p in places):
            for place in places:
                tokens = [fields.as_integer(i, "a token position", where) for i in place]
                mentions.append(token_mention(record, min(tokens), max(tokens), None))
                check_name(record, mentions[-1], fields.as_name(name, "a name", where))
            return sorted(mentions)
    raise fields.unexpected(where, f"{role!r} to be [name, id, [token positions, ...]]", entity)
