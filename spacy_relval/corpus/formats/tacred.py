"""TACRED: a JSON list of tokenised sentences, each with one subject, object and relation."""

from ..parsing import fields
from ..parsing.offsets import set_words, token_mention
from ..record import Record
from .semeval import relate_pair


def fill(record: Record, row: fields.Row) -> None:
    where = record.where
    set_words(record, fields.strings(row, "token", where))
    subject, object_ = (
        token_mention(
            record,
            fields.integer(row, f"{role}_start", where),
            fields.integer(row, f"{role}_end", where),
            fields.name(row, f"{role}_type", where),
        )
        for role in ("subj", "obj")
    )
    relate_pair(record, subject, fields.name(row, "relation", where), object_)
