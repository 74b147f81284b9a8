"""OpenNRE (Wiki80, NYT10): one pair a line. `pos` counts tokens or characters, end exclusive."""

import ast
import json
from typing import Any

from ...files import parse_json
from ..parsing import fields
from ..parsing.offsets import char_mention, check_name, set_words, token_mention
from ..record import Mention, Record
from .semeval import relate_pair


def loads(line: str) -> Any:
    """OpenNRE reads its lines as Python, so some corpora have single quotes and tuples."""
    try:
        return parse_json(line)
    except json.JSONDecodeError as error:
        try:
            return parse_json(json.dumps(ast.literal_eval(line.strip())))
        except ValueError, SyntaxError, TypeError, RecursionError, MemoryError:
            raise error from None


def fill(record: Record, row: fields.Row) -> None:
    where = record.where
    if "text" in row:
        record.text, record.sentence_starts = fields.string(row, "text", where), [0]
    else:
        set_words(record, fields.strings(row, "token", where))
    head, tail = (_mention(record, row, role) for role in ("h", "t"))
    labels = [row.get("relation")]
    if row.get("anno_relation_list") is not None:  # people's labels, beside the distant one
        labels = fields.items(row, "anno_relation_list", where) or ["NA"]
    for label in labels:
        relate_pair(record, head, fields.as_name(label, "a label", where), tail)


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
