"""Tables of heads, tails and labels with no text, such as seeds. Their header is optional."""

import re
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from ...errors import RelvalError
from ...schema.names import letters
from ..formats.table import COLUMNS
from ..tidy import means_no_relation
from .sheets import NoHeaderError, SheetRow, read_headless, read_sheet

_ORDER = ("head", "tail", "label")
_LABEL_HEADERS = [
    stem + ending
    for stem in "label relation relationship rel predicate edge link property type".split()
    for ending in ("", "type", "name", "label")
]
_EDGE_LIST = {
    **{name: column for name, column in COLUMNS.items() if column in _ORDER},
    **dict.fromkeys(("source", "from"), "head"),
    **dict.fromkeys(("target", "to"), "tail"),
    **dict.fromkeys(_LABEL_HEADERS, "label"),
}
_LIKE_A_LABEL = re.compile(
    r"[a-z]+([_:][a-z]+)+|[A-Z]+(_[A-Z]+)+|[A-Z]?[a-z]+([A-Z][a-z]*)+|P\d+|/\S+"
    r"|(?i:.+[ -](of|in|at|by|for|to|on|with|from|an?))"
)


def read_pairs(path: Path) -> list[SheetRow]:
    for names in (COLUMNS, _EDGE_LIST):
        with suppress(NoHeaderError):
            return list(read_sheet(path, names, _ORDER))
    rows = list(read_headless(path, _ORDER))
    for column, cell in rows[0].cells.items():  # a header such as part,relation,whole
        is_header = letters(cell) in _LABEL_HEADERS
        is_header = is_header and _counts(rows, column)[cell.strip().casefold()] == 1
        if is_header and (column == "label" or _has_labels_in(rows[1:], column)):
            return [_with_label_from(column, row) for row in rows[1:]]
    advice = "add a header row that names the columns head, tail and label"
    if not _has_labels_in(rows, "label"):
        raise RelvalError(f"{path}: the third column doesn't look like labels; {advice}")
    if _may_be_a_header(rows):
        raise RelvalError(f"{rows[0].where}: this may be a header or a pair; {advice}")
    return rows


def _with_label_from(column: str, row: SheetRow) -> SheetRow:
    order = [*(other for other in _ORDER if other != column), column]
    return SheetRow(
        row.where, {new: row.cells[old] for new, old in zip(_ORDER, order, strict=True)}
    )


def _counts(rows: Sequence[SheetRow], column: str) -> Counter[str]:
    return Counter(row.cells[column].strip().casefold() for row in rows)


def _is_like_labels(rows: Sequence[SheetRow], column: str) -> bool:
    cells = {row.cells[column].strip() for row in rows}
    return all(_LIKE_A_LABEL.fullmatch(cell) or means_no_relation(cell) for cell in cells)


def _has_labels_in(rows: Sequence[SheetRow], column: str) -> bool:
    """Labels are spelt as `born_in` or `PartOf` are, or else they vary least."""
    alike = [each for each in _ORDER if _is_like_labels(rows, each)] or _ORDER
    fewest = min(len(_counts(rows, each)) for each in alike)
    return column in alike and len(_counts(rows, column)) == fewest


def _may_be_a_header(rows: Sequence[SheetRow]) -> bool:
    """Whether the first row's label is its own, and unlike the others."""
    first, *others = _counts(rows, "label").values()
    if first > 1 or not others or _is_like_labels(rows[:1], "label"):
        return False
    return min(others) > 1 or _is_like_labels(rows[1:], "label")
