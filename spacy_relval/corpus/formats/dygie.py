"""DyGIE and SciERC: one document a line. Token positions run through it, and ends are inclusive."""

from collections.abc import Iterator
from itertools import accumulate
from typing import Any

from ..parsing import fields
from ..parsing.offsets import set_words, token_mention
from ..record import Mention, Record, attempt


def fill(record: Record, row: fields.Row) -> None:
    where = record.where
    sentences = [
        [
            fields.as_string(word, "a token", where)
            for word in fields.as_list(s, "a sentence", where)
        ]
        for s in fields.as_list(fields.required(row, "sentences", where), "'sentences'", where)
    ]
    set_words(record, [word for sentence in sentences for word in sentence])
    tokens = record.tokens or []
    firsts = accumulate(map(len, sentences), initial=0)
    record.sentence_starts = [tokens[i][0] for i in firsts if i < len(tokens)]

    def covers(key: str) -> bool:
        """A list for each sentence, though it be empty, shows that the layer was annotated."""
        return row.get(key) is not None and len(fields.items(row, key, where)) >= len(sentences)

    def value(entry: Any, i: int) -> Any:
        if not isinstance(entry, list) or len(entry) <= i:
            raise fields.unexpected(where, f"a list of {i + 1} values or more", entry)
        return entry[i]

    def name(entry: Any, i: int) -> str | None:
        return fields.as_name(value(entry, i), "a label", where)

    def span(entry: Any, i: int, label: str | None = None) -> Mention:
        first, last = (fields.as_integer(value(entry, n), "a position", where) for n in (i, i + 1))
        return token_mention(record, first, last, label)

    record.all_mentions = covers("ner")
    for entry in _entries(row, "ner", where):
        record.mark(attempt(lambda entry: span(entry, 0, name(entry, 2)), entry))
    typed = {mention.place: mention for mention in reversed(record.mentions)}

    def end(entry: Any, i: int) -> Mention:
        mention = span(entry, i)
        return typed.get(mention.place, mention)

    for entry in _entries(row, "relations", where):
        record.relate(attempt(end, entry, 0), attempt(name, entry, 4), attempt(end, entry, 2))
    if not covers("relations"):
        record.never_judged()
    record.notes["coreference clusters skipped"] += len(fields.items(row, "clusters", where))
    record.notes["events skipped"] += len(list(_entries(row, "events", where)))


def _entries(row: fields.Row, key: str, where: str) -> Iterator[Any]:
    for sentence in fields.items(row, key, where):
        yield from fields.as_list(sentence, f"each sentence's {key!r}", where)
