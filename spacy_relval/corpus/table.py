"""CSV and TSV: one relation a row, with the columns text, head, tail and label."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from ..errors import RelvalError
from .fields import as_name
from .native import NOT_IN_TEXT, locate_pair
from .record import NO_MENTION, Record
from .semeval import split_direction
from .sheets import read_sheet

_REQUIRED = ("text", "head", "tail", "label")
_ROLES = {
    "head": ("head", "subject", "subj", "e1", "entity1"),
    "tail": ("tail", "object", "obj", "e2", "entity2"),
}
_DETAILS = {"": "", "text": "", "start": "_start", "end": "_end", "type": "_type", "label": "_type"}
COLUMNS = {
    "text": "text",
    "sentence": "text",
    "label": "label",
    "relation": "label",
    "predicate": "label",
    **{
        name + detail: role + suffix
        for role, names in _ROLES.items()
        for name in names
        for detail, suffix in _DETAILS.items()
    },
}


def read(path: Path) -> Iterator[Record]:
    """Rows with the same text make one record."""
    records: dict[str, Record] = {}
    for where, row in read_sheet(path, COLUMNS, _REQUIRED):
        has_offsets = row.get("head_start", "").strip() or row.get("tail_start", "").strip()
        text = row["text"] if has_offsets else row["text"].strip()
        if not text:
            raise RelvalError(f"{where}: the text is empty; repeat it in each of its rows")
        if text not in records:
            records[text] = Record(where, text, all_mentions=False, sentence_starts=[0])
        _add(records[text], row, where)
    for record in records.values():
        record.negatives = [(r.tail, r.head) for r in record.relations]
        yield record


def _add(record: Record, row: dict[str, str], where: str) -> None:
    label, is_reversed = split_direction(as_name(row["label"], "the label", where) or "")
    ends = [_mention(row, role) for role in ("head", "tail")]
    if not any(ends) and not label:
        record.notes["rows with only a text"] += 1
    elif not all(ends):
        record.skip(NO_MENTION, where)
    elif pair := locate_pair(record.text, ends[0], ends[1], where, {}):
        head, tail = pair[::-1] if is_reversed else pair
        record.relate(head, label, tail, where)
    else:
        record.skip(NOT_IN_TEXT, where)


def _mention(row: dict[str, str], role: str) -> dict[str, Any] | None:
    """The cells about a head or tail, as native JSONL gives them."""
    names = {"text": role, "start": f"{role}_start", "end": f"{role}_end", "label": f"{role}_type"}
    value = {key: cell for key, name in names.items() if (cell := row.get(name, "").strip())}
    return value if value.keys() - {"label"} else None
