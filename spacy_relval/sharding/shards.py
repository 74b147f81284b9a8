"""A job's input in shards, each named by its content, and their results as files.

A result is written whole or not at all, and only a shard without one is worked on. So a rerun
goes on where a run ended, and changed text or settings can't meet an old result.
"""

import gzip
import hashlib
import json
import re
import sys
import zlib
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import cache
from importlib.metadata import version
from pathlib import Path
from typing import Any, Protocol

from tqdm import tqdm

from ..files import write_bytes
from ..scratch import sweep

Work = Callable[[list[Any]], Any]
"""From a shard's items to its result. Both are JSON."""
FORMAT = 2
"""Of the results. One of another format is worked out again."""
_NAME = re.compile(r"[0-9a-f]{32}\.(in|out)\.gz")


class Job(Protocol):
    """It is pickled for Ray's workers, so it holds settings and paths, not a model."""

    def fingerprint(self) -> str:
        """Of all that the results depend on, but for the items."""

    def start(self) -> Work:
        """Load the model. Each process does this once."""


@dataclass(frozen=True)
class Cluster:
    address: str | None = None
    """None starts Ray on this machine."""
    workers: int = 0
    """0: one for each CPU, or for each GPU."""
    gpu: bool = False


def digest(*parts: Any) -> str:
    """Of JSON values, of files and folders by their content, and of this package's version."""
    total = hashlib.sha256(f"{version('spacy-relval')} {FORMAT}".encode())
    for part in parts:
        if not isinstance(part, Path):
            total.update(json.dumps(part, sort_keys=True, default=str).encode())
            continue
        for file in sorted([part, *part.rglob("*")]):
            if file.is_file() and "__pycache__" not in file.parts:
                with file.open("rb") as stream:
                    total.update(hashlib.file_digest(stream, "sha256").digest())
    return total.hexdigest()[:32]


class Shards:
    """With no `folder`, nothing is kept and no cluster is used."""

    def __init__(self, folder: Path | None, cluster: Cluster | None = None) -> None:
        self.folder, self.cluster = folder, cluster
        self.reused = 0
        self._used: set[str] = set()

    def run(self, job: Job, shards: Iterable[list[Any]], work: Work | None = None) -> Iterator[Any]:
        """Each shard's result, in order. `work` is the job, if this process has started it."""
        start = cache(job.start if work is None else lambda: work)
        if self.folder is None:
            return (start()(shard) for shard in shards)
        fingerprint = job.fingerprint()
        named = ((self.folder / digest(fingerprint, shard), shard) for shard in shards)
        return self._on_ray(job, named) if self.cluster else self._here(start, named)

    def remove(self, keep_used: bool = False) -> None:
        """At a run's end, delete the shards' files, and their folder if that empties it."""
        if self.reused:
            print(f"Took {self.reused:,} finished shards from an earlier run", file=sys.stderr)
        if self.folder is None or not self.folder.is_dir():
            return
        for file in self.folder.iterdir():
            if _NAME.fullmatch(file.name) and not (keep_used and file.name in self._used):
                file.unlink()
        sweep(self.folder)
        if not any(self.folder.iterdir()):
            self.folder.rmdir()

    def _here(self, start: Callable[[], Work], named: Iterable[tuple[Path, Any]]) -> Iterator[Any]:
        for stem, shard in named:
            if not self._is_done(stem):
                _write(stem.with_suffix(".out.gz"), pack(start()(shard)))
            yield unpack(stem.with_suffix(".out.gz").read_bytes())

    def _on_ray(self, job: Job, named: Iterable[tuple[Path, Any]]) -> Iterator[Any]:
        from .cluster import run_on_ray

        assert self.cluster is not None
        stems, pending = [], {}
        for stem, shard in named:
            stems.append(stem)
            if not self._is_done(stem):
                pending[str(stem.with_suffix(".in.gz").resolve())] = stem
                _write(stem.with_suffix(".in.gz"), pack(shard))
        results = run_on_ray(job, list(pending), self.cluster) if pending else ()
        for source, result in tqdm(results, total=len(pending), unit="shard", disable=None):
            _write(pending[source].with_suffix(".out.gz"), result)
        for source in pending:
            Path(source).unlink()
        for stem in stems:
            yield unpack(stem.with_suffix(".out.gz").read_bytes())

    def _is_done(self, stem: Path) -> bool:
        """A crash of the machine can leave a result empty or cut off."""
        result = stem.with_suffix(".out.gz")
        try:
            is_done = bool(gzip.decompress(result.read_bytes()))
        except OSError, EOFError, zlib.error:
            is_done = False
        self.reused += is_done and result.name not in self._used
        self._used.add(result.name)
        return is_done


def pack(value: Any) -> bytes:
    return gzip.compress(json.dumps(value).encode(), compresslevel=3)


def unpack(content: bytes) -> Any:
    return json.loads(gzip.decompress(content))


def _write(path: Path, content: bytes) -> None:
    path.parent.mkdir(0o700, parents=True, exist_ok=True)  # the output may be private
    write_bytes(path, content)
