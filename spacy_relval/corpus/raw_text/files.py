"""Raw text, streamed from a file, a folder or standard input."""

import json
import re
import sys
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ...errors import BadDocumentError, RelvalError
from ...files import STDIN, as_unicode, display_name, open_text, parse_json
from ..formats.choice import files_under, list_files, plain_suffix
from ..formats.native import read_mentions
from ..parsing import fields
from ..record import Mention
from . import gigaword

_JSON_LINES = (".jsonl", ".ndjson")
_PROSE = (".txt", ".text", ".md", ".markdown")
_PLAIN = (*_PROSE, "")
_SGML = (".sgml", ".sgm", "")
_OBJECT = re.compile(r'\s*\{\s*("|\}|$)')
_GIGAWORD_NAME = re.compile(r"[a-z]{3}(_[a-z]{3}_)?\d{6}(\.gz)?", re.IGNORECASE)


@dataclass
class Text:
    id: Any
    """A string, unless a JSONL row gives another JSON type."""
    text: str
    where: str
    mentions: list[Mention] | None = None
    meta: dict[str, Any] | None = None


Found = Iterator[Text | RelvalError]


def read_texts(
    path: Path, *, on_error: Callable[[RelvalError], None] | None = None
) -> Iterator[Text]:
    """Stream the documents at `path`.

    A bad record or file raises; with `on_error`, it is handed to that and reading goes on.
    A path with nothing to read raises at once either way.
    """
    if path.is_dir():
        files = {file: as_unicode(file.relative_to(path).as_posix()) for file in _files_in(path)}
    elif path == STDIN or path.exists():
        files = {path: "stdin" if path == STDIN else as_unicode(path.name)}
    else:
        raise RelvalError(f"{path}: no such file or folder")
    return _read_all(files, on_error)


def _read_all(
    files: dict[Path, str], on_error: Callable[[RelvalError], None] | None
) -> Iterator[Text]:
    other_types: Counter[str] = Counter()
    for path, id in files.items():
        for found in _read_file(path, id, other_types):
            if isinstance(found, Text):
                yield found
            elif on_error is None:
                raise found
            else:
                on_error(found)
    if other_types:
        counts = ", ".join(f"{number:,} {kind}" for kind, number in other_types.items())
        print(f"Passed over the Gigaword documents that are no stories: {counts}", file=sys.stderr)


def _lines(path: Path) -> Iterator[str]:
    # Gigaword is nominally ASCII, but has stray bytes, each of which becomes U+FFFD.
    errors = "replace" if _GIGAWORD_NAME.fullmatch(path.name) else "strict"
    try:
        with open_text(path, newline="", errors=errors) as stream:
            yield from stream
    except OSError as error:
        raise RelvalError(f"{display_name(path)}: {error.strerror}") from None


def _read_file(path: Path, id: str, other_types: Counter[str]) -> Found:
    name, suffix = display_name(path), plain_suffix(path)
    try:
        first, lines = fields.peek(_lines(path))
        if not first:
            print(f"{name} holds no text", file=sys.stderr)
            if suffix in _PROSE:
                yield Text(id, "".join(lines), name)
        elif suffix == ".json" or (suffix in _JSON_LINES and re.match(r"\s*\[\s*(\{|$)", first)):
            for number, (where, row) in enumerate(fields.scan_stream(lines, name), 1):
                yield _row(row, where, f"{id}:{number}")
        elif gigaword.OPENING.match(first):
            yield from _stories(lines, name, other_types)
        elif suffix in _JSON_LINES or (_is_row(first) if suffix else _OBJECT.match(first)):
            for where, row in fields.scan_lines(lines, name):
                yield _row(row, where, f"{id}:{where.rpartition(' ')[2]}")
        elif suffix not in _PLAIN or _GIGAWORD_NAME.fullmatch(path.name):
            expected = "a .txt or .md file, JSONL with 'text' in each line, or Gigaword SGML"
            yield fields.unexpected(name, expected, first.strip())
        else:
            yield Text(id, "".join(lines), name)
    except RelvalError as error:
        yield error


def _is_row(line: str) -> bool:
    try:
        return bool(_OBJECT.match(line)) and "text" in parse_json(line)
    except json.JSONDecodeError:
        return False


def _row(row: fields.Row | RelvalError, where: str, made_id: str) -> Text | RelvalError:
    if isinstance(row, RelvalError):
        return row
    try:
        mended, _ = fields.mended(row)
        text = fields.string(mended, "text", where)
        mentions, absent = read_mentions(text, mended, where)
        if (meta := row.get("meta")) is not None:
            fields.as_object(meta, f"{where}, in 'meta'")
    except RelvalError as error:
        named = "" if row.get("id") is None else f"document {fields.show(row['id'])}: "
        return BadDocumentError(str(error).replace(f"{where}: ", f"{where}: {named}", 1))
    if absent:
        print(f"{where}: passed over mentions that are not in the text: {absent}", file=sys.stderr)
    id = made_id if row.get("id") is None else row["id"]
    return Text(id, text, where, None if row.get("mentions") is None else mentions, meta)


def _stories(lines: Iterable[str], name: str, other_types: Counter[str]) -> Found:
    for found in gigaword.parse(lines, name):
        if isinstance(found, RelvalError):
            yield found
        elif found.type != "story":
            other_types[found.type] += 1
        else:
            meta = {e.lower(): text for e in ("HEADLINE", "DATELINE") if (text := found.content(e))}
            yield Text(found.id, found.content("TEXT"), found.where, meta=meta or None)


def _is_gigaword(path: Path) -> bool:
    if _GIGAWORD_NAME.fullmatch(path.name):
        return True
    if plain_suffix(path) not in _SGML:
        return False
    try:
        return bool(gigaword.OPENING.match(fields.peek(_lines(path))[0]))
    except RelvalError:
        return False


def _files_in(folder: Path) -> list[Path]:
    files = files_under(folder)
    news = set(filter(_is_gigaword, files))
    # An LDC release is ROOT/data/SOURCE/FILE; the .txt files under ROOT are its documentation.
    roots = {f.parents[2] for f in news if len(f.parents) > 2 and f.parents[1].name == "data"}
    wanted = news | {
        file
        for file in files
        if plain_suffix(file) in (*_PROSE, *_JSON_LINES) and roots.isdisjoint(file.parents)
    }
    if not wanted:
        raise RelvalError(f"{folder}: this folder has no .txt, .md, .jsonl or Gigaword file")
    if others := [file for file in files if file not in wanted]:
        print(f"Passed over in {folder}: {list_files(others, folder)}", file=sys.stderr)
    return sorted(wanted)
