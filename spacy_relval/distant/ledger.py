"""Rows on disk, without duplicates, to be read back in a seeded order. Memory stays level."""

import hashlib
import json
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

from ..scratch import scratch_folder, sweep


@contextmanager
def scratch_database(folder: Path) -> Iterator[sqlite3.Connection]:
    sweep(folder)
    with (
        scratch_folder(folder) as scratch,
        closing(sqlite3.connect(scratch / "scratch.sqlite")) as database,
    ):
        database.executescript("PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF;")
        yield database


class Ledger:
    def __init__(self, database: sqlite3.Connection, seed: int) -> None:
        self._database, self._seed = database, seed
        database.execute("CREATE TABLE rows (rank BLOB PRIMARY KEY, kind TEXT, row TEXT)")

    def add(self, key: str, kind: str, row: Any) -> bool:
        """Whether the key is new."""
        values = hashlib.sha256(f"{self._seed} {key}".encode()).digest()[:12], kind, json.dumps(row)
        added = self._database.execute("INSERT OR IGNORE INTO rows VALUES (?, ?, ?)", values)
        return bool(added.rowcount)

    def shuffled(self, kind: str) -> Iterator[Any]:
        query = "SELECT row FROM rows WHERE kind = ? ORDER BY rank"
        yield from (json.loads(row) for (row,) in self._database.execute(query, (kind,)))
