"""OpenNRE (Wiki80, NYT10): one pair a line. `pos` counts tokens or characters, end exclusive."""

from collections.abc import Iterator
from pathlib import Path

from . import fields
from .offsets import char_mention, check_name, record_from_tokens, token_mention
from .record import Mention, Record
from .semeval import split_direction


def read(path: Path) -> Iterator[Record]:
    for where, row in fields.read_rows(path):
        if "text" in row:
            record = Record(where, fields.string(row, "text", where), sentence_starts=[0])
        else:
            record = record_from_tokens(fields.strings(row, "token", where), where)
        head, tail = record.mentions = [_mention(record, row, role) for role in ("h", "t")]
        record.negatives, record.all_mentions = [], False

        written = fields.name(row, "relation", where) or ""
        label, is_reversed = split_direction(written)
        if is_reversed:
            head, tail = tail, head
        if label != written:  # SemEval in this format: the other direction was judged too
            record.negatives.append((tail, head))
        record.relate(head, label, tail)
        yield record


def _mention(record: Record, row: fields.Row, role: str) -> Mention:
    where = record.where
    entity = fields.as_object(fields.required(row, role, where), f"{where}, in {role!r}")
    position = fields.required(entity, "pos", where)
    if not isinstance(position, list) or len(position) != 2:
        raise fields.unexpected(where, "'pos' to be [start, end]", position)
    start, end = (fields.as_integer(i, "each of 'pos'", where) for i in position)
    label = fields.name(entity, "type", where)
    if record.tokens is None:
        mention = char_mention(record.text, start, end, label, where)
    else:
        mention = token_mention(record, start, end - 1, label)
    check_name(record, mention, fields.name(entity, "name", where))
    return mention
