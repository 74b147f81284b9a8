"""Unlabelled text as statements: two mentions in a sentence, indexed by the pair that they name."""

import hashlib
import random
import sqlite3
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, NamedTuple

from ...corpus.raw_text.paragraphs import as_doc, sentences
from ...models.marker.passages import Marked, Passage, Query
from ...pipeline.loading import files_of
from ...pipeline.noun_mentions import mention_keys
from ...schema.names import letters
from ...sharding.shards import Work, digest
from ..parser import load_parser
from ..rules.matching import near_pairs

MAX_WORDS = 150
MAX_DISTANCE = 12
PAIRS_PER_MENTION = 4
"""A batch holds runs of this many pairs that share a mention: each other's hard negatives."""
_DRAWN_FROM = 200


@dataclass(frozen=True)
class MentionJob:
    """From documents to their sentences, with each noun's and name's offsets and lemma."""

    parser: str

    def fingerprint(self) -> str:
        return digest("mentions", files_of(self.parser))

    def start(self) -> Work:
        nlp, finder = load_parser(self.parser, parse=False)
        finder.set_lexicon({}, names=True)

        def work(texts: list[str]) -> dict[str, Any]:
            counts: Counter[str] = Counter()
            with nlp.memory_zone():
                docs = (as_doc(nlp, each) for each in sentences(nlp, texts, MAX_WORDS, counts))
                rows = [
                    [
                        doc.text,
                        [
                            [m.start, m.end, m.start_char, m.end_char, mention_keys(m)[0]]
                            for m in doc.ents
                        ],
                    ]
                    for doc in nlp.pipe(docs, batch_size=64)
                    if len(doc.ents) > 1
                ]
            return {"counts": counts, "sentences": rows}

        return work


class Statement(NamedTuple):
    pair: tuple[str, str]
    passage: Passage


class Statements:
    """On disk, so that memory stays level. A pair counts if two different sentences have it, and
    if it is among the half whose words most belong together: others meet twice by chance."""

    def __init__(self, database: sqlite3.Connection, rows: Iterable[list[Any]]) -> None:
        self._sql = database.execute
        database.executescript("""
            CREATE TABLE sentences (id INTEGER PRIMARY KEY, key BLOB UNIQUE, text TEXT);
            CREATE TABLE statements (a, b, sentence, a_start, a_end, b_start, b_end);
        """)
        total = hashlib.sha256()
        for text, mentions in rows:
            key = hashlib.sha256(letters(text).encode()).digest()[:12]
            added = self._sql("INSERT OR IGNORE INTO sentences VALUES (NULL, ?, ?)", (key, text))
            if not added.rowcount:
                continue
            total.update(key)
            found = {}
            for i, j in near_pairs([m[:2] for m in mentions], MAX_DISTANCE):
                a, b = sorted((mentions[i], mentions[j]), key=lambda mention: mention[4])
                if a[4] != b[4]:
                    found[a[4], b[4]] = (a[4], b[4], added.lastrowid, *a[2:4], *b[2:4])
            database.executemany("INSERT INTO statements VALUES (?,?,?,?,?,?,?)", found.values())
        database.executescript("""
            CREATE INDEX by_pair ON statements (a, b);
            CREATE TABLE words (word TEXT PRIMARY KEY, n);
            INSERT INTO words SELECT w, COUNT(*) FROM
                (SELECT a AS w FROM statements UNION ALL SELECT b FROM statements) GROUP BY w;
            CREATE TABLE repeated AS
                SELECT a, b, COUNT(*) AS n FROM statements GROUP BY a, b HAVING COUNT(*) > 1;
            CREATE TABLE pairs AS
                SELECT a, b FROM repeated JOIN words x ON x.word = a JOIN words y ON y.word = b
                ORDER BY 1.0 * repeated.n / x.n / y.n DESC, a, b
                LIMIT (SELECT (COUNT(*) + 1) / 2 FROM repeated);
            CREATE INDEX by_a ON pairs (a);
            CREATE INDEX by_b ON pairs (b);
        """)
        self.fingerprint = total.hexdigest()
        (self.n_pairs,) = self._sql("SELECT COUNT(*) FROM pairs").fetchone()

    def batch(self, n_pairs: int, rng: random.Random) -> list[Statement]:
        """Two statements for each of up to `n_pairs` pairs."""
        chosen: dict[tuple[str, str], bool] = {}
        for _ in range(n_pairs):
            number = rng.randint(1, self.n_pairs)
            pair = self._sql("SELECT a, b FROM pairs WHERE rowid = ?", (number,)).fetchone()
            shared, as_head = rng.choice(pair), rng.random() < 0.5
            query = "SELECT a, b FROM pairs WHERE a = ? OR b = ? LIMIT ?"
            others = self._sql(query, (shared, shared, _DRAWN_FROM)).fetchall()
            for each in [pair, *rng.sample(others, min(len(others), PAIRS_PER_MENTION - 1))]:
                if len(chosen) < n_pairs:
                    chosen.setdefault(each, (each[0] == shared) == as_head)
        return [s for pair, a_first in chosen.items() for s in self._two(pair, a_first, rng)]

    def _two(self, pair: tuple[str, str], a_is_head: bool, rng: random.Random) -> list[Statement]:
        rows = self._sql(
            "SELECT text, a_start, a_end, b_start, b_end FROM statements "
            "JOIN sentences ON id = sentence WHERE a = ? AND b = ? LIMIT ?",
            (*pair, _DRAWN_FROM),
        ).fetchall()
        statements = []
        for text, *places in rng.sample(rows, 2):
            a, b = Marked(places[0], places[1], 0), Marked(places[2], places[3], 0)
            query = Query(*((a, b) if a_is_head else (b, a)), directions=(False,))
            names = pair if a_is_head else (pair[1], pair[0])
            statements.append(Statement(names, Passage(text, [], [query])))
        return statements
