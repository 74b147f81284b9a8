"""DyGIE and SciERC: one document a line. Token positions run through it, and ends are inclusive."""

from collections.abc import Iterator
from itertools import accumulate
from pathlib import Path
from typing import Any

from . import fields
from .offsets import record_from_tokens, token_mention
from .record import Mention, Record


def read(path: Path) -> Iterator[Record]:
    for where, row in fields.read_rows(path):
        yield _record(row, where)


def _record(row: fields.Row, where: str) -> Record:
    sentences = [
        [
            fields.as_string(word, "a token", where)
            for word in fields.as_list(s, "a sentence", where)
        ]
        for s in fields.as_list(fields.required(row, "sentences", where), "'sentences'", where)
    ]
    record = record_from_tokens([word for sentence in sentences for word in sentence], where)
    tokens = record.tokens or []
    firsts = accumulate(map(len, sentences), initial=0)
    record.sentence_starts = [tokens[i][0] for i in firsts if i < len(tokens)]
    record.id = fields.name(row, "doc_key", where)
    record.all_mentions = row.get("ner") is not None

    def mention(first: Any, last: Any, label: Any = None) -> Mention:
        first, last = (fields.as_integer(i, "a token position", where) for i in (first, last))
        return token_mention(record, first, last, fields.as_name(label, "a type", where))

    record.mentions = [mention(*entry[:3]) for entry in _entries(row, "ner", 3, where)]
    typed = {(m.start, m.end): m for m in reversed(record.mentions)}
    for entry in _entries(row, "relations", 5, where):
        head, tail = (
            typed.get((m.start, m.end), m) for m in (mention(*entry[:2]), mention(*entry[2:4]))
        )
        record.relate(head, fields.as_name(entry[4], "a label", where), tail)
    record.notes["coreference clusters skipped"] += len(fields.items(row, "clusters", where))
    record.notes["events skipped"] += len(list(_entries(row, "events", 1, where)))
    return record


def _entries(row: fields.Row, key: str, size: int, where: str) -> Iterator[list[Any]]:
    for sentence in fields.items(row, key, where):
        for entry in fields.as_list(sentence, f"each sentence's {key!r}", where):
            if not isinstance(entry, list) or len(entry) < size:
                raise fields.unexpected(where, f"a list of {size} values in {key!r}", entry)
            yield entry
