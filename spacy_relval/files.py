"""Reading text, and writing outputs so that a failure leaves the earlier ones whole."""

import bz2
import gzip
import io
import json
import os
import shutil
import sys
import zlib
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from itertools import chain
from pathlib import Path
from typing import IO, Any

from .errors import RelvalError
from .scratch import EARLIER, scratch_folder

STDIN = Path("-")
COMPRESSED: dict[str, Any] = {".gz": gzip.open, ".bz2": bz2.open}
DEEPEST = 100
"""Levels of JSON. A few hundred exhaust Python's stack when a row is copied."""


def display_name(path: Path) -> str:
    return "standard input" if path == STDIN else as_unicode(path)


def as_unicode(name: str | Path) -> str:
    """A file's name, with any byte that is not UTF-8 spelled out."""
    return os.fsencode(name).decode(sys.getfilesystemencoding(), "backslashreplace")


def listed(values: Iterable[str]) -> list[str]:
    """Of repeated options, each a path or several names with commas between."""
    lists = ([each] if os.path.exists(each) else each.split(",") for each in values)
    return [name.strip() for names in lists for name in names if name.strip()]


def unpacked(path: Path) -> Path:
    """Its name without a suffix of compression."""
    return path.with_suffix("") if path.suffix.lower() in COMPRESSED else path


def is_stream(path: Path) -> bool:
    """As a pipe is, or /dev/stdout wherever it leads."""
    is_descriptor = path.as_posix().startswith(("/dev/std", "/dev/fd/"))
    return is_descriptor or (path.exists() and not (path.is_file() or path.is_dir()))


@contextmanager
def open_text(path: Path, newline: str | None = None, errors: str = "strict") -> Iterator[IO[str]]:
    """Open UTF-8 text: a file, a `.gz` or `.bz2` file, or `-` for standard input."""
    try:
        if path == STDIN:
            yield io.TextIOWrapper(sys.stdin.buffer, "utf-8-sig", errors, newline)
        else:
            opener = COMPRESSED.get(path.suffix.lower(), open)
            with opener(path, "rt", encoding="utf-8-sig", errors=errors, newline=newline) as stream:
                yield stream
    except UnicodeDecodeError:
        raise RelvalError(f"{display_name(path)}: not UTF-8 text; save it as UTF-8") from None
    except (EOFError, OSError, zlib.error) as error:
        if getattr(error, "errno", None) or unpacked(path) == path:  # bz2 raises a bare OSError
            raise
        kind = "bzip2" if path.suffix.lower() == ".bz2" else "gzip"
        raise RelvalError(f"{path}: broken or cut-off {kind} file ({error})") from None


def parse_json(text: str, **options: Any) -> Any:
    """`json.loads`, with a JSONDecodeError also for what Python can't hold or copy."""
    too_deep = f"nested more than {DEEPEST} deep"
    try:
        value = json.loads(text, **options)
    except json.JSONDecodeError, RelvalError:
        raise
    except (RecursionError, ValueError) as error:
        cause = "a number has too many digits" if isinstance(error, ValueError) else too_deep
        raise json.JSONDecodeError(cause, text, 0) from None
    if text.count("[") + text.count("{") > DEEPEST and _is_too_deep(value):
        raise json.JSONDecodeError(too_deep, text, 0)
    return value


def _is_too_deep(value: Any) -> bool:
    level = [value] if isinstance(value, dict | list) else []
    for _ in range(DEEPEST):
        inner = chain.from_iterable(v.values() if isinstance(v, dict) else v for v in level)
        level = [each for each in inner if isinstance(each, dict | list)]
    return bool(level)


def read_json(path: Path) -> Any:
    def without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        for key, times in Counter(key for key, _ in pairs).most_common(1):
            if times > 1:
                raise RelvalError(f"{path}: an object has the key {key!r} twice")
        return dict(pairs)

    with open_text(path) as stream:
        text = stream.read()
    try:
        return parse_json(text, object_pairs_hook=without_repeats)
    except json.JSONDecodeError as error:
        raise RelvalError(f"{path}, line {error.lineno}: not JSON ({error.msg})") from None


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a place to write a file or folder, which replaces `path` once the block succeeds.
    It takes over the earlier one's permissions."""
    if is_stream(path):
        yield path
        return
    path = path.resolve()
    with scratch_folder(path.parent) as scratch:
        new = scratch / "new" / path.name
        new.parent.mkdir()
        yield new
        if path.is_dir() and not new.is_dir():
            raise RelvalError(f"{path} is a folder; name a file to write")
        if path.exists():
            _copy_access(path, new)
        if path.is_dir():
            path.rename(scratch / EARLIER / path.name)
        new.replace(path)


def _copy_access(old: Path, new: Path) -> None:
    if hasattr(os, "chown"):
        for owner in ((-1, old.stat().st_gid), (old.stat().st_uid, -1)):
            with suppress(PermissionError):
                os.chown(new, *owner)
    shutil.copymode(old, new)


@contextmanager
def writing_text(path: Path) -> Iterator[IO[str]]:
    """UTF-8, compressed as the name says. Half a surrogate pair is written as JSON spells it."""
    opener = COMPRESSED.get(path.suffix.lower(), open)
    with (
        replacing(path) as new,
        opener(new, "wt", encoding="utf-8", errors="backslashreplace", newline="\n") as stream,
    ):
        yield stream


def write_text(path: Path, text: str) -> None:
    with writing_text(path) as stream:
        stream.write(text)


def write_bytes(path: Path, content: bytes) -> None:
    with replacing(path) as new:
        new.write_bytes(content)


def write_json(path: Path, value: Any) -> None:
    write_text(path, json.dumps(value, indent=1, ensure_ascii=False) + "\n")
