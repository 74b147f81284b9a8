"""CSV and TSV: one relation a row, with the columns text, head, tail and label."""

import csv
import io
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from ..errors import RelvalError
from ..files import display_name, open_text
from .fields import as_name, unexpected
from .native import NOT_IN_TEXT, locate_pair
from .record import NO_MENTION, Record
from .semeval import split_direction

_REQUIRED = ("text", "head", "tail", "label")
_ROLES = {
    "head": ("head", "subject", "subj", "e1", "entity1"),
    "tail": ("tail", "object", "obj", "e2", "entity2"),
}
_DETAILS = {"": "", "text": "", "start": "_start", "end": "_end", "type": "_type", "label": "_type"}
_COLUMNS = {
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
_SEPARATORS = ",\t;|"
_TITLE_LINES = 30
"""How far down the header may be."""


def read(path: Path) -> Iterator[Record]:
    """Rows with the same text make one record."""
    records: dict[str, Record] = {}
    for where, row in _rows(path):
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


def _column(cell: str) -> str | None:
    return _COLUMNS.get(re.sub(r"[\W_]+", "", cell.lower()))


def _rows(path: Path) -> Iterator[tuple[str, dict[str, str]]]:
    name = display_name(path)
    with open_text(path, newline="") as stream:
        lines = io.StringIO(stream.read(), newline="").readlines()
    if not any(map(str.strip, lines)):
        return
    csv.field_size_limit(max(csv.field_size_limit(), sum(map(len, lines))))
    top, separator = _find_header(lines, name)
    (_, header), *rows = _parse(lines, top, separator, name)
    columns = [_column(cell) for cell in header]
    for column in filter(None, columns):
        if columns.count(column) > 1:
            cells = [repr(cell) for cell in header if _column(cell) == column]
            raise RelvalError(
                f"{name}: {' and '.join(cells)} could each be the {column}; rename one"
            )
    width = max(i for i, cell in enumerate(header) if cell.strip()) + 1
    needed = max(map(columns.index, _REQUIRED)) + 1
    for number, cells in rows:
        where = f"{name}, line {number}"
        if not any(map(str.strip, cells)) or cells == header:
            continue
        if len(cells) < needed or any(map(str.strip, cells[width:])):
            raise RelvalError(
                f"{where}: the header has {width} cells, but this row has {len(cells)}; "
                f"put quotes round a cell that holds {separator!r} or a line break"
            )
        yield where, {c: cell for c, cell in zip(columns, cells, strict=False) if c}


def _find_header(lines: Sequence[str], name: str) -> tuple[int, str]:
    """The index of the first line that names the columns, and its separator."""
    for i, line in enumerate(lines[:_TITLE_LINES]):
        for separator in _SEPARATORS:
            if set(_REQUIRED) <= set(map(_column, line.split(separator))):
                return i, separator
    first = next(line.strip() for line in lines if line.strip())
    raise unexpected(name, "a header row that names the columns", first)


def _parse(
    lines: Sequence[str], top: int, separator: str, name: str, *, quotes: bool = True
) -> list[tuple[int, list[str]]]:
    """Each row from the header on, with the number of its first line."""
    reader = csv.reader(
        lines[top:],
        delimiter=separator,
        quoting=csv.QUOTE_MINIMAL if quotes else csv.QUOTE_NONE,
        skipinitialspace=True,
        strict=True,
    )
    rows, number = [], top + 1
    try:
        for cells in reader:
            rows.append((number, cells))
            number = top + reader.line_num + 1
    except csv.Error as error:
        if quotes and separator == "\t":  # plain TSV has no quoting: a quote mark is just text
            return _parse(lines, top, separator, name, quotes=False)
        raise RelvalError(
            f"{name}, line {number}: a quoted cell is not closed properly ({error})"
        ) from None
    return rows
