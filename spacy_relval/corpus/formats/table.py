"""CSV and TSV: one relation a row, with the columns text, head, tail and label."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from ...errors import RelvalError
from ..parsing.fields import as_name
from ..parsing.sheets import SEPARATORS, read_sheet
from ..record import BROKEN, NO_MENTION, Record
from ..tidy import means_no_relation
from .native import Locator
from .semeval import split_direction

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
    locators: dict[str, Locator] = {}
    faults, doubted, text = [], set(), ""
    for where, row, fault in read_sheet(path, COLUMNS, _REQUIRED, _names_its_ends):
        if not (written := row.get("text", "")).strip():
            fault = fault or RelvalError(f"{where}: the text is empty; repeat it in each row")
        if fault:
            faults.append(fault)
            # Its text may have other rows. Without one, it may be below a merged cell.
            doubted.add(_opening(written) or _opening(text))
            continue
        has_offsets = row.get("head_start", "").strip() or row.get("tail_start", "").strip()
        text = written if has_offsets else written.strip()
        if text not in locators:
            locators[text] = Locator(Record(where, text, all_mentions=False))
        _add(locators[text], row, where)
    records = [locator.record for locator in locators.values()]
    for record in records:
        record.negatives = [(r.tail, r.head) for r in record.relations]
        if _opening(record.text) in doubted:
            record.doubt()
    for fault in faults if records else ():
        records[0].skip(BROKEN, str(fault))
    yield from records or map(Record.broken, faults)


def _opening(text: str) -> str:
    """As much of a text as stays in its cell if the quotes round it are missing."""
    return re.split(f"[{SEPARATORS}]", text, maxsplit=1)[0].strip(' "')


def _names_its_ends(row: dict[str, str]) -> bool:
    ends = [row[role].strip().casefold() for role in ("head", "tail")]
    return all(end and end in row["text"].casefold() for end in ends)


def _add(locator: Locator, row: dict[str, str], where: str) -> None:
    label, is_reversed = split_direction(as_name(row["label"], "the label", where) or "")
    head, tail = (_mention(row, r) for r in (("tail", "head") if is_reversed else ("head", "tail")))
    if head and tail:
        locator.relate(head, label, tail, where)
    elif head or tail or (label and not means_no_relation(label)):
        locator.record.skip(NO_MENTION, where)
        locator.doubt(head, tail, where)
    else:
        locator.record.notes["rows with only a text"] += 1
        if not label:
            locator.record.doubt()


def _mention(row: dict[str, str], role: str) -> dict[str, Any] | None:
    """The cells about a head or tail, as native JSONL gives them."""
    names = {"text": role, "start": f"{role}_start", "end": f"{role}_end", "label": f"{role}_type"}
    value = {key: cell for key, name in names.items() if (cell := row.get(name, "").strip())}
    return value if value.keys() - {"label"} else None
