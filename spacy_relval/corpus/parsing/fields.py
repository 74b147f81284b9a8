"""Checked access to JSON records, so that a wrong file gives a message and not a traceback."""

import io
import json
import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from itertools import tee
from pathlib import Path
from typing import Any

from ...errors import RelvalError
from ...files import display_name, open_text, parse_json
from ..record import Record, attempt

Row = dict[str, Any]
Scanned = Iterator[tuple[str, Row | RelvalError]]
"""Each record's place, and its content or the fault in its stead."""
Loads = Callable[[str], Any]
Fill = Callable[[Record, Row], None]

_SURROGATE = re.compile("[\ud800-\udfff]")


def show(value: Any) -> str:
    """A value on one short line, for a message."""
    if isinstance(value, dict) and value:
        shown = "an object with the keys " + ", ".join(map(repr, value))
    else:
        shown = repr(value) if isinstance(value, str) else json.dumps(value, default=str)
    return shown if len(shown) <= 160 else f"{shown[:160]}…"


def unexpected(where: str, expected: str, found: Any) -> RelvalError:
    return RelvalError(f"{where}: expected {expected}, found {show(found)}")


def parse_line(line: str, where: str, loads: Loads = parse_json) -> Row:
    try:  # files that were joined have a byte-order mark at each seam
        return as_object(loads(line.removeprefix("\ufeff")), where)
    except json.JSONDecodeError as error:
        raise RelvalError(
            f"{where}: expected one JSON object a line, but this is not JSON ({error.msg})"
        ) from None


def read_rows(path: Path) -> Iterator[tuple[str, Row]]:
    """Yield the place and content of each object in a JSON list, or of JSON lines one by one."""
    for where, row in scan_rows(path):
        if isinstance(row, RelvalError):
            raise row
        yield where, row


def scan_rows(path: Path, loads: Loads = parse_json) -> Scanned:
    """As `read_rows`, but only a file that is cut off, or no JSON at all, raises."""
    with open_text(path) as stream:
        yield from scan_stream(stream, display_name(path), loads)


def scan_stream(stream: Iterator[str], name: str, loads: Loads = parse_json) -> Scanned:
    first, lines = peek(stream)
    if not isinstance(attempt(parse_line, first, name, loads), RelvalError):
        yield from scan_lines(lines, name, loads)
    elif first:
        yield from _scan_whole("".join(lines), name, loads)


def peek(lines: Iterator[str]) -> tuple[str, Iterator[str]]:
    """The first line that isn't blank, and all the lines."""
    lines, ahead = tee(lines)
    return next(filter(str.strip, ahead), ""), lines


def scan_lines(lines: Iterable[str], name: str, loads: Loads = parse_json) -> Scanned:
    for number, line in enumerate(lines, 1):
        if line.strip():
            where = f"{name}, line {number}"
            row = attempt(parse_line, line, where, loads)
            if isinstance(row, RelvalError) and re.fullmatch(r"\s*\{[^\r\n]*", line):
                raise RelvalError(f"{row}; the file seems to be cut off")
            yield where, row


def _scan_whole(text: str, name: str, loads: Loads) -> Scanned:
    try:
        whole = parse_json(text)
    except json.JSONDecodeError as error:
        is_list = re.match(r"\s*\[", text) and error.msg != "Extra data"
        if is_list or not re.search(r"(?m)^\{.*\}\s*?$", text):
            found = show(text.split("\n")[error.lineno - 1][max(error.colno - 30, 0) :][:60])
            raise RelvalError(
                f"{name}, line {error.lineno}: not JSON ({error.msg}) near {found}"
            ) from None
        yield from scan_lines(io.StringIO(text), name, loads)
        return
    if isinstance(whole, list):
        yield from numbered(whole, name)
    else:
        yield f"{name}, line 1", as_object(whole, name)


def numbered(rows: list[Any], name: str) -> Scanned:
    for number, row in enumerate(rows, 1):
        where = f"{name}, record {number}"
        yield where, attempt(as_object, row, where)


def reader(fill: Fill, loads: Loads = parse_json) -> Callable[[Path], Iterator[Record]]:
    """For a format that has one record in each JSON object."""
    return lambda path: read_each(scan_rows(path, loads), fill)


def read_each(rows: Iterable[tuple[str, Row | RelvalError]], fill: Fill) -> Iterator[Record]:
    """Have `fill` read each row into an empty record; if it raises, the record is left out."""
    for where, row in rows:
        if isinstance(row, RelvalError):
            yield Record.broken(row)
            continue
        record = Record(where, "")
        row, halves = mended(row)
        record.notes["halves of a character, such as an emoji, read as U+FFFD"] += halves
        try:
            fill(record, row)
        except RelvalError as error:
            record = Record.broken(error, record.text)
        yield record


def mended(row: Row) -> tuple[Row, int]:
    """The row with U+FFFD for each half of a surrogate pair, which moves no offset; their count."""
    written, halves = _SURROGATE.subn("\ufffd", json.dumps(row, ensure_ascii=False))
    return json.loads(written) if halves else row, halves


def as_object(value: Any, where: str) -> Row:
    if not isinstance(value, dict):
        raise unexpected(where, "a JSON object", value)
    return value


def as_list(value: Any, what: str, where: str) -> list[Any]:
    if not isinstance(value, list):
        raise unexpected(where, f"{what} to be a list", value)
    return value


def as_string(value: Any, what: str, where: str) -> str:
    if not isinstance(value, str):
        raise unexpected(where, f"{what} to be a string", value)
    if half := _SURROGATE.search(value):
        raise RelvalError(f"{where}: {what} holds half of a surrogate pair, {half[0]!r}")
    return value


def as_integer(value: Any, what: str, where: str) -> int:
    """Data frames and spreadsheets write 5 as 5.0, "5" or "5E+00"."""
    if type(value) is int:
        return value
    with suppress(ValueError):
        if isinstance(value, str | float) and float(value).is_integer():
            return int(float(value))
    raise unexpected(where, f"{what} to be a whole number", value)


def as_name(value: Any, what: str, where: str) -> str | None:
    """A label or an id, which may be a number; None if there is none."""
    if value is None:
        return None
    if type(value) in (int, float):
        return str(as_integer(value, what, where))
    return unicodedata.normalize("NFC", as_string(value, what, where)).strip() or None


def required(row: Any, key: str, where: str) -> Any:
    if key not in as_object(row, where):
        raise unexpected(where, f"the key {key!r}", row)
    return row[key]


def string(row: Row, key: str, where: str) -> str:
    return as_string(required(row, key, where), repr(key), where)


def integer(row: Any, key: str, where: str) -> int:
    return as_integer(required(row, key, where), repr(key), where)


def name(row: Any, key: str, where: str) -> str | None:
    return as_name(as_object(row, where).get(key), repr(key), where)


def items(row: Row, key: str, where: str) -> list[Any]:
    """A list that may be absent or null."""
    return [] if row.get(key) is None else as_list(row[key], repr(key), where)


def objects(row: Row, key: str, where: str) -> list[Row]:
    return [as_object(value, f"{where}, in {key!r}") for value in items(row, key, where)]


def strings(row: Row, key: str, where: str) -> list[str]:
    values = as_list(required(row, key, where), repr(key), where)
    return [as_string(value, f"each of {key!r}", where) for value in values]
