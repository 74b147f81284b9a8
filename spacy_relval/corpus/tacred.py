"""TACRED: a JSON list of tokenised sentences, each with one subject, object and relation."""

from collections.abc import Iterator
from pathlib import Path

from . import fields
from .offsets import record_from_tokens, token_mention
from .record import Record


def read(path: Path) -> Iterator[Record]:
    for where, row in fields.read_rows(path):
        record = record_from_tokens(fields.strings(row, "token", where), where)
        subject, object_ = record.mentions = [
            token_mention(
                record,
                fields.integer(row, f"{role}_start", where),
                fields.integer(row, f"{role}_end", where),
                fields.name(row, f"{role}_type", where),
            )
            for role in ("subj", "obj")
        ]
        record.relate(subject, fields.name(row, "relation", where), object_)
        record.id = fields.name(row, "id", where)
        record.negatives, record.all_mentions = [], False
        yield record
