"""Reading text, and writing outputs so that a failure leaves the earlier ones whole."""

import bz2
import gzip
import io
import json
import shutil
import sys
import tempfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

from .errors import RelvalError

STDIN = Path("-")
_OPENERS = {".gz": gzip.open, ".bz2": bz2.open}


def display_name(path: Path) -> str:
    return "standard input" if path == STDIN else str(path)


@contextmanager
def open_text(path: Path, newline: str | None = None, errors: str = "strict") -> Iterator[IO[str]]:
    """Open UTF-8 text: a file, a `.gz` or `.bz2` file, or `-` for standard input."""
    try:
        if path == STDIN:
            yield io.TextIOWrapper(sys.stdin.buffer, "utf-8-sig", errors, newline)
        else:
            opener: Any = _OPENERS.get(path.suffix.lower(), open)
            with opener(path, "rt", encoding="utf-8-sig", errors=errors, newline=newline) as stream:
                yield stream
    except UnicodeDecodeError:
        raise RelvalError(f"{display_name(path)}: not UTF-8 text; save it as UTF-8") from None
    except (EOFError, gzip.BadGzipFile, zlib.error) as error:
        kind = "bzip2" if path.suffix.lower() == ".bz2" else "gzip"
        raise RelvalError(f"{path}: broken or cut-off {kind} file ({error})") from None


def read_json(path: Path) -> Any:
    with open_text(path) as stream:
        try:
            return json.load(stream)
        except json.JSONDecodeError as error:
            raise RelvalError(f"{path}, line {error.lineno}: not JSON ({error.msg})") from None


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a place to write a file or folder, which replaces `path` once the block succeeds."""
    if path.exists() and not (path.is_file() or path.is_dir()):  # /dev/stdout, a pipe
        yield path
        return
    path = path.resolve()
    path.parent.mkdir(parents=True, exist_ok=True)
    scratch = Path(tempfile.mkdtemp(prefix=f".{path.name}.", dir=path.parent))
    try:
        new = scratch / path.name
        yield new
        if new.is_dir() and path.is_dir():
            path.rename(scratch / f"{path.name}.old")
        elif path.is_dir():
            raise RelvalError(f"{path} is a folder; name a file to write")
        new.replace(path)
    finally:
        shutil.rmtree(scratch)


def write_text(path: Path, text: str) -> None:
    with replacing(path) as new:
        new.write_text(text, encoding="utf-8")
