"""A component as a few named files, on disk or in one message."""

import json
from collections.abc import Collection, Iterable
from pathlib import Path
from typing import Any, Self

import srsly

from ..errors import RelvalError, check_format, reading_saved

FORMAT = 4
"""Earlier formats only lack files and keys, and are read as they are."""
MANIFEST = "component.json"
EXCLUDABLE = ("cfg", "model")
State = dict[str, Any]
Files = dict[str, bytes]


class SavedAsFiles:
    """spaCy's four serialisation methods, for a class that has `_save` and `_load`."""

    def _save(self, parts: Collection[str]) -> tuple[State, Files]:
        """The component's state as JSON, and its other files."""
        raise NotImplementedError

    def _load(self, parts: Collection[str], state: State, files: Files) -> None:
        raise NotImplementedError

    def to_bytes(self, *, exclude: Iterable[str] = ()) -> bytes:
        return srsly.msgpack_dumps(self._files(exclude))

    def from_bytes(self, bytes_data: bytes, *, exclude: Iterable[str] = ()) -> Self:
        where = "The saved component"
        with reading_saved(where):
            return self._restore(srsly.msgpack_loads(bytes_data), where, exclude)

    def to_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> None:
        files = self._files(exclude)
        Path(path).mkdir(parents=True, exist_ok=True)
        for name, content in files.items():
            Path(path, name).write_bytes(content)

    def from_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> Self:
        files = {file.name: file.read_bytes() for file in Path(path).iterdir() if file.is_file()}
        with reading_saved(str(path)):
            return self._restore(files, str(path), exclude)

    def _files(self, exclude: Iterable[str]) -> Files:
        parts = sorted(set(EXCLUDABLE) - set(exclude))
        state, files = self._save(parts)
        manifest = {"format": FORMAT, "parts": parts, "files": sorted(files), **state}
        return {**files, MANIFEST: json.dumps(manifest, indent=1).encode()}

    def _restore(self, files: Files, where: str, exclude: Iterable[str]) -> Self:
        if MANIFEST not in files:
            raise RelvalError(f"{where} lacks {MANIFEST}")
        state = json.loads(files[MANIFEST])
        check_format(where, state.get("format"), FORMAT)
        for name in state["files"]:
            if name not in files:
                raise RelvalError(f"{where} lacks {name}")
        parts = set(state.get("parts", EXCLUDABLE)) - set(exclude)
        self._load(parts, state, {name: files[name] for name in state["files"]})
        return self
