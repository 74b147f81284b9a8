"""CSV and TSV files as spreadsheets save them: any usual separator, and titles above the header."""

import csv
import io
import re
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from ..errors import RelvalError
from ..files import display_name, open_text
from .fields import unexpected

_SEPARATORS = ",\t;|"
_TITLE_LINES = 30
"""How far down the header may be."""


class NoHeaderError(RelvalError):
    pass


def read_sheet(
    path: Path, names: Mapping[str, str], required: Sequence[str]
) -> Iterator[tuple[str, dict[str, str]]]:
    """Each row's place and cells. `names` maps what a header may say, in lower-case letters and
    digits, to the column that it means."""

    def column(cell: str) -> str | None:
        return names.get(re.sub(r"[\W_]+", "", cell.lower()))

    name, lines = display_name(path), _lines(path)
    if not lines:
        return
    for top, separator in _layouts(lines):
        if set(required) <= set(map(column, lines[top].split(separator))):
            break
    else:
        first = next(line.strip() for line in lines if line.strip())
        raise NoHeaderError(str(unexpected(name, "a header row that names the columns", first)))
    (_, header), *rows = _parse(lines, top, separator, name)
    columns = [column(cell) for cell in header]
    for each in filter(None, columns):
        if columns.count(each) > 1:
            cells = [repr(cell) for cell in header if column(cell) == each]
            raise RelvalError(f"{name}: {' and '.join(cells)} could each be the {each}; rename one")
    width = max(i for i, cell in enumerate(header) if cell.strip()) + 1
    needed = max(map(columns.index, required)) + 1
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


def read_headless(path: Path, columns: Sequence[str]) -> Iterator[tuple[str, dict[str, str]]]:
    """The same for a file that has just these columns, in this order, and no header."""
    name, lines = display_name(path), _lines(path)
    expected = f"{len(columns)} cells ({', '.join(columns)})"
    for top, separator in _layouts(lines):
        if sum(bool(cell.strip(' "\r\n')) for cell in lines[top].split(separator)) >= len(columns):
            break
    else:
        raise unexpected(name, f"rows of {expected}", next(filter(str.strip, lines)).strip())
    if any(len([c for c in line.split(separator) if c.strip()]) > 1 for line in lines[:top]):
        top = 0  # a row that lacks a cell is no title
    for number, cells in _parse(lines, top, separator, name):
        if filled := [cell for cell in cells if cell.strip()]:
            where = f"{name}, line {number}"
            if len(filled) != len(columns):
                raise unexpected(where, f"{expected}, or a header row to name them", cells)
            yield where, dict(zip(columns, filled, strict=True))


def _lines(path: Path) -> list[str]:
    with open_text(path, newline="") as stream:
        lines = io.StringIO(stream.read(), newline="").readlines()
    csv.field_size_limit(max(csv.field_size_limit(), sum(map(len, lines))))
    return lines if any(map(str.strip, lines)) else []


def _layouts(lines: Sequence[str]) -> Iterator[tuple[int, str]]:
    """Where the table may start, and its separator."""
    return ((i, s) for i in range(min(len(lines), _TITLE_LINES)) for s in _SEPARATORS)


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
