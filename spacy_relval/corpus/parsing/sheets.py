"""CSV and TSV files as spreadsheets save them: any usual separator, and titles above the header."""

import csv
import io
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from ...errors import RelvalError
from ...files import display_name, open_text
from ...schema.names import letters
from .fields import unexpected

SEPARATORS = ",\t;|"
_TITLE_LINES = 30
"""How far down the header may be."""


class NoHeaderError(RelvalError):
    pass


class SheetRow(NamedTuple):
    where: str
    cells: dict[str, str]
    fault: RelvalError | None = None
    """Set if the row has too many cells or too few, so that some may be in the wrong column."""


def read_sheet(
    path: Path,
    names: Mapping[str, str],
    required: Sequence[str],
    makes_sense: Callable[[dict[str, str]], bool] = bool,
) -> Iterator[SheetRow]:
    """Each row's place and cells. `names` maps what a header may say, in lower-case letters and
    digits, to the column that it means. `makes_sense` tells a row from prose with commas."""

    def column(cell: str) -> str | None:
        return names.get(letters(cell))

    name, lines = display_name(path), _lines(path)
    if not lines:
        return
    for top, separator in _layouts(lines):
        if set(required) <= set(map(column, lines[top].split(separator))):
            break
    else:
        first = next(line.strip() for line in lines if line.strip())
        raise NoHeaderError(str(unexpected(name, "a header row that names the columns", first)))
    header = _cells(lines[top], separator)
    columns = [column(cell) for cell in header]
    for each in filter(None, columns):
        if columns.count(each) > 1:
            cells = [repr(cell) for cell in header if column(cell) == each]
            raise RelvalError(f"{name}: {' and '.join(cells)} could each be the {each}; rename one")
    if not set(required) <= set(columns):
        raise NoHeaderError(str(unexpected(name, "a header row that names the columns", header)))
    width = max(i for i, cell in enumerate(header) if cell.strip()) + 1
    needed = max(map(columns.index, required)) + 1

    def named(cells: list[str]) -> dict[str, str]:
        return {c: cell for c, cell in zip(columns, cells, strict=False) if c}

    def fits(cells: list[str]) -> bool:
        return len(cells) >= needed and not any(map(str.strip, cells[width:]))

    def is_row(cells: list[str]) -> bool:
        return fits(cells) and (separator == "\t" or makes_sense(named(cells)))

    for number, cells in _parse(lines, top, separator, is_row):
        where, fault = f"{name}, line {number}", None
        if not any(map(str.strip, cells)) or list(map(column, cells)) == columns:
            continue
        if len(cells) < needed and number == len(lines) and lines[-1][-1] not in "\r\n":
            raise RelvalError(f"{where}: the file seems to be cut off in this row")
        if not fits(cells):
            fault = RelvalError(
                f"{where}: the header has {width} cells, but this row has {len(cells)}; "
                f"put quotes round a cell that holds {separator!r} or a line break"
            )
        yield SheetRow(where, named(cells), fault)


def read_headless(path: Path, columns: Sequence[str]) -> Iterator[SheetRow]:
    """The same for a file that has just these columns, in this order, and no header."""
    name, lines = display_name(path), _lines(path)
    expected = f"{len(columns)} cells ({', '.join(columns)})"

    def filled(cells: list[str]) -> list[str]:
        return [cell for cell in cells if cell.strip()]

    def is_row(cells: list[str]) -> bool:
        return len(filled(cells)) == len(columns)

    for top, separator in _layouts(lines):
        if len(filled(_cells(lines[top], separator))) >= len(columns):
            break
    else:
        raise unexpected(name, f"rows of {expected}", next(filter(str.strip, lines)).strip())
    if any(len(filled(_cells(line, separator))) > 1 for line in lines[:top]):
        top = 0  # a row that lacks a cell is no title
    for number, cells in _parse(lines, top, separator, is_row):
        if filled(cells):
            where = f"{name}, line {number}"
            if not is_row(cells):
                raise unexpected(where, f"{expected}, or a header row to name them", cells)
            yield SheetRow(where, dict(zip(columns, filled(cells), strict=True)))


def _lines(path: Path) -> list[str]:
    with open_text(path, newline="") as stream:
        lines = io.StringIO(stream.read(), newline="").readlines()
    csv.field_size_limit(max(csv.field_size_limit(), sum(map(len, lines))))
    return lines if any(map(str.strip, lines)) else []


def _layouts(lines: Sequence[str]) -> Iterator[tuple[int, str]]:
    """Where the table may start, and its separator."""
    return ((i, s) for i in range(min(len(lines), _TITLE_LINES)) for s in SEPARATORS)


def _quoted(
    lines: Sequence[str], first: int, separator: str, is_spaced: bool = True
) -> tuple[list[str], int] | None:
    """The cells of the row that starts at this line, and its number of lines; None if its quote
    marks are no valid quoting."""
    reader = csv.reader(
        (lines[i] for i in range(first, len(lines))),
        delimiter=separator,
        skipinitialspace=is_spaced or f'{separator} "' in lines[first],
        strict=True,
    )
    try:
        return next(reader), reader.line_num
    except csv.Error:
        return None


def _plain(line: str, separator: str) -> list[str]:
    return line.rstrip("\r\n").split(separator)


def _cells(line: str, separator: str) -> list[str]:
    """One line as a row. A quote mark that doesn't enclose a cell is text."""
    if found := _quoted([line], 0, separator):
        return found[0]
    return [re.sub(r'^\s*"([^"]*)"\s*$', r"\1", cell) for cell in _plain(line, separator)]


def _parse(
    lines: Sequence[str], top: int, separator: str, is_row: Callable[[list[str]], bool]
) -> list[tuple[int, list[str]]]:
    """Each row from `top` on, with the number of its first line.

    A quotation in the text may open in one row and close in a later one. It looks like a cell of
    several lines, but those lines are whole rows.
    """
    is_spaced = f"{separator} " in lines[top]  # otherwise offsets count a cell's first spaces
    rows, i = [], top
    while i < len(lines):
        cells, length = _quoted(lines, i, separator, is_spaced) or (None, 1)
        if length > 1 and sum(is_row(_cells(x, separator)) for x in lines[i : i + length]) > 1:
            cells, length = None, 1
        if cells is None and separator == "\t":  # then this is plain TSV, which has no quoting
            return [(n, _plain(line, separator)) for n, line in enumerate(lines[top:], top + 1)]
        rows.append((i + 1, _cells(lines[i], separator) if cells is None else cells))
        i += length
    return rows
