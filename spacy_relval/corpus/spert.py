"""SpERT's JSON (CoNLL04, ADE, SciERC): tokenised sentences with `entities` and `relations`."""

from collections.abc import Iterator
from pathlib import Path

from ..files import display_name
from . import fields
from .offsets import record_from_tokens, token_mention
from .record import Record
from .split import part_named


def read(path: Path) -> Iterator[Record]:
    for where, row in fields.read_rows(path):
        if not row or not all(part_named(key) for key in row):
            yield _record(row, where)
            continue
        for key in row:
            rows = fields.items(row, key, where)
            for place, sentence in fields.numbered(rows, f"{display_name(path)}, {key}"):
                record = _record(sentence, place)
                record.part = part_named(key)
                yield record


def _record(row: fields.Row, where: str) -> Record:
    record = record_from_tokens(fields.strings(row, "tokens", where), where)
    fields.required(row, "entities", where)
    record.id = None if row.get("orig_id") is None else str(row["orig_id"])
    for entity in fields.objects(row, "entities", where):
        start, end = fields.integer(entity, "start", where), fields.integer(entity, "end", where)
        label = fields.name(entity, "type", where)
        record.mentions.append(token_mention(record, start, end - 1, label))
    by_index = dict(enumerate(record.mentions))
    for relation in fields.objects(row, "relations", where):
        head, tail = (by_index.get(fields.integer(relation, k, where)) for k in ("head", "tail"))
        record.relate(head, fields.name(relation, "type", where), tail)
    return record
