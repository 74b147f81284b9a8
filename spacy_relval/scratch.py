"""Hidden folders for unfinished work, and clearing away those of runs that were killed."""

import shutil
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock

PREFIX = ".relval-partial-"
_LOCK = ".lock"
EARLIER = "earlier"
"""In a scratch folder, this holds an output for the moment in which a new one takes its place."""


@contextmanager
def scratch_folder(parent: Path) -> Iterator[Path]:
    """Only its owner can read it. It is locked for as long as this process lives."""
    parent.mkdir(parents=True, exist_ok=True)
    folder = Path(tempfile.mkdtemp(prefix=PREFIX, dir=parent))
    try:
        with FileLock(folder / _LOCK):
            (folder / EARLIER).mkdir()
            yield folder
    finally:
        _remove(folder)


def sweep(parent: Path) -> None:
    """Remove the scratch folders in `parent` that no running process holds."""
    for folder in parent.glob(f"{PREFIX}*/"):
        with suppress(OSError):  # it is held, or someone else's
            # A fresh one without EARLIER is just being made, and may not be locked yet.
            if (folder / EARLIER).is_dir() or time.time() - folder.stat().st_mtime > 5:
                with FileLock(folder / _LOCK, timeout=0):
                    pass
                _remove(folder)


def _remove(folder: Path) -> None:
    for output in folder.glob(f"{EARLIER}/*"):
        if not (folder.parent / output.name).exists():
            output.rename(folder.parent / output.name)
    shutil.rmtree(folder, ignore_errors=True)
