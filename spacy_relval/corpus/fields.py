"""Checked access to JSON records, so that a wrong file gives a message and not a traceback."""

import json
import re
import unicodedata
from collections.abc import Iterator
from itertools import chain
from pathlib import Path
from typing import Any

from ..errors import RelvalError
from ..files import display_name, open_text

Row = dict[str, Any]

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


def parse_line(line: str, where: str) -> Row:
    try:
        return as_object(json.loads(line), where)
    except json.JSONDecodeError as error:
        raise RelvalError(
            f"{where}: expected one JSON object a line, but this is not JSON ({error.msg})"
        ) from None


def read_rows(path: Path) -> Iterator[tuple[str, Row]]:
    """Yield the place and content of each object in a JSON list, or of JSON lines one by one."""
    name = display_name(path)
    with open_text(path) as stream:
        opening = list(_through_first_text(stream))
        try:
            parse_line("".join(opening), name)
        except RelvalError:
            yield from parse_rows("".join(opening) + stream.read(), name)
            return
        for number, line in enumerate(chain(opening, stream), 1):
            if line.strip():
                yield f"{name}, line {number}", parse_line(line, f"{name}, line {number}")


def _through_first_text(lines: Iterator[str]) -> Iterator[str]:
    for line in lines:
        yield line
        if line.strip():
            return


def parse_rows(text: str, name: str) -> Iterator[tuple[str, Row]]:
    if not text.strip():
        return
    try:
        whole = json.loads(text)
    except json.JSONDecodeError as error:
        is_lines = error.msg == "Extra data" or re.match(r"\s*\{.*\n+\{", text)
        if not is_lines:
            found = show(text.split("\n")[error.lineno - 1][max(error.colno - 30, 0) :][:60])
            raise RelvalError(
                f"{name}, line {error.lineno}: not JSON ({error.msg}) near {found}"
            ) from None
        for number, line in enumerate(text.split("\n"), 1):
            if line.strip():
                yield f"{name}, line {number}", parse_line(line, f"{name}, line {number}")
        return
    if isinstance(whole, list):
        yield from numbered(whole, name)
    else:
        yield f"{name}, line 1", as_object(whole, name)


def numbered(rows: list[Any], name: str) -> Iterator[tuple[str, Row]]:
    for number, row in enumerate(rows, 1):
        where = f"{name}, record {number}"
        yield where, as_object(row, where)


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
    """Data frames and spreadsheets write 5 as 5.0 or "5"."""
    if isinstance(value, str) and re.fullmatch(r"\s*-?[0-9]{1,18}(\.0+)?\s*", value):
        return int(value.partition(".")[0])
    if isinstance(value, float) and value.is_integer() or type(value) is int:
        return int(value)
    raise unexpected(where, f"{what} to be a whole number", value)


def as_name(value: Any, what: str, where: str) -> str | None:
    """A label or an id, which may be a number; None if there is none."""
    if value is None:
        return None
    if type(value) in (int, float):
        return str(as_integer(value, what, where))
    return unicodedata.normalize("NFC", as_string(value, what, where)).strip() or None


def required(row: Row, key: str, where: str) -> Any:
    if key not in row:
        raise unexpected(where, f"the key {key!r}", row)
    return row[key]


def string(row: Row, key: str, where: str) -> str:
    return as_string(required(row, key, where), repr(key), where)


def integer(row: Row, key: str, where: str) -> int:
    return as_integer(required(row, key, where), repr(key), where)


def name(row: Row, key: str, where: str) -> str | None:
    return as_name(row.get(key), repr(key), where)


def items(row: Row, key: str, where: str) -> list[Any]:
    """A list that may be absent or null."""
    return [] if row.get(key) is None else as_list(row[key], repr(key), where)


def objects(row: Row, key: str, where: str) -> list[Row]:
    return [as_object(value, f"{where}, in {key!r}") for value in items(row, key, where)]


def strings(row: Row, key: str, where: str) -> list[str]:
    values = as_list(required(row, key, where), repr(key), where)
    return [as_string(value, f"each of {key!r}", where) for value in values]
