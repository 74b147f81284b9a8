"""SpERT's JSON (CoNLL04, ADE, SciERC): tokenised sentences with `entities` and `relations`."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from ...errors import RelvalError
from ...files import display_name
from ..parsing import fields
from ..parsing.offsets import set_words, token_mention
from ..record import Mention, Record, attempt
from ..split import part_named


def read(path: Path) -> Iterator[Record]:
    for where, row in fields.scan_rows(path):
        if isinstance(row, RelvalError) or not row or not all(map(part_named, row)):
            yield from fields.read_each([(where, row)], _fill)
            continue
        for key in row:
            rows = fields.numbered(fields.items(row, key, where), f"{display_name(path)}, {key}")
            for record in fields.read_each(rows, _fill):
                record.part = part_named(key)
                yield record


def _fill(record: Record, row: fields.Row) -> None:
    where = record.where
    set_words(record, fields.strings(row, "tokens", where))
    record.all_mentions = fields.required(row, "entities", where) is not None

    def mention(entity: Any) -> Mention:
        start, end = fields.integer(entity, "start", where), fields.integer(entity, "end", where)
        return token_mention(record, start, end - 1, fields.name(entity, "type", where))

    entities = fields.items(row, "entities", where)
    by_index = {i: record.mark(attempt(mention, entity)) for i, entity in enumerate(entities)}

    def end(relation: Any, role: str) -> Mention | None:
        return by_index.get(fields.integer(relation, role, where))

    for relation in fields.items(row, "relations", where):
        head, tail = attempt(end, relation, "head"), attempt(end, relation, "tail")
        record.relate(head, attempt(fields.name, relation, "type", where), tail)
    if row.get("relations") is None:
        record.never_judged()
