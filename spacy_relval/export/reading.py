"""Native JSONL, DocBin files and Docs to Documents."""

import math
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from spacy.tokens import Doc, Span
from spacy.vocab import Vocab

from ..corpus.docs import read_docbin
from ..corpus.formats.native import Locator, mention_candidates, read_mentions
from ..corpus.parsing import fields
from ..corpus.record import Mention, Record
from ..doc.plain import language_of
from ..doc.triplets import span_json
from ..errors import RelvalError
from ..files import display_name
from ..gold import MENTIONS_KEY, UNTYPED, unique_mentions
from .documents import Document, Phrase, PlainTriplet, unique_claims


def read_documents(path: Path) -> Iterator[Document]:
    name = display_name(path)
    documents: Iterator[Document] = (_document(row, at) for at, row in fields.read_rows(path))
    if path.suffix.lower() == ".spacy":
        documents = from_docs(read_docbin(path, Vocab()), f"{name}, ")
    document = None
    for document in documents:
        document.file = name
        yield document
    if document is None:
        raise RelvalError(f"{name}: holds no documents")


def from_docs(docs: Doc | Iterable[Doc], prefix: str = "") -> Iterator[Document]:
    if isinstance(docs, Doc | Span | str | dict) or not isinstance(docs, Iterable):
        docs = [docs]  # type: ignore[list-item]
    for number, doc in enumerate(docs, 1):
        if not isinstance(doc, Doc):
            raise RelvalError(f"Expected a Doc or several Docs, but got a {type(doc).__name__}")
        mentions = unique_mentions([*doc.spans.get(MENTIONS_KEY, ()), *doc.ents])
        validated = [triplet.to_json() | {"valid": True} for triplet in doc._.validated_triplets]
        row = {
            "text": doc.text,
            "mentions": [span_json(mention) for mention in mentions if mention.text.strip()],
            "triplets": doc._.triplets_json + validated,
        }
        starts = [s.start_char for s in doc.sents] if doc.has_annotation("SENT_START") else None
        document = _document(row, f"{prefix}document {number}")
        yield replace(document, sentence_starts=starts, lang=language_of(doc))


def select(documents: Iterable[Document], places: str | None, ids: list[str]) -> list[Document]:
    """The documents with these ids or at these places ("3", "1-50", "1-5,9", "51-")."""
    ranges = [_range(part) for part in places.split(",")] if places is not None else []
    found = list(documents)
    if not ranges and not ids:
        return found
    for missing in sorted(set(ids) - {document.name for document in found}):
        raise RelvalError(f"{found[0].file}: no document has the id {missing!r}")
    for first, _ in ranges:
        if first > len(found):
            raise RelvalError(f"{found[0].file}: no document {first}; the last is {len(found)}")
    return [
        document
        for number, document in enumerate(found, 1)
        if document.name in ids or any(first <= number <= last for first, last in ranges)
    ]


def _range(part: str) -> tuple[int, float]:
    if match := re.fullmatch(r"([0-9]{1,12})(?:-([0-9]{0,12}))?", part.strip()):
        first = int(match[1])
        last = first if match[2] is None else float(match[2] or math.inf)
        if 1 <= first <= last:
            return first, last
    raise RelvalError(f"--documents has {part!r}, but takes places from 1 on, as in 3 or 1-50,70")


def _document(row: fields.Row, where: str) -> Document:
    row = fields.mended(row)[0]
    text = fields.string(row, "text", where)
    if "triplets" not in row and ("relations" in row or "mentions" not in row):
        raise RelvalError(
            f"{where}: no 'triplets' in {fields.show(row)}; "
            "give the output of `extract`, `validate` or `convert`"
        )
    places = _Places(Record(where, text, read_mentions(text, row, where)[0]))
    claims = [
        _claim(triplet, places, f"{where}, triplet {number}")
        for number, triplet in enumerate(fields.objects(row, "triplets", where), 1)
    ]
    name = where.rpartition(", ")[2] if row.get("id") is None else str(row["id"])
    return Document(name, where, text, list(places.marked.values()), unique_claims(claims))


class _Places:
    """Finds what a row's triplets name in its text: each name once, however often it recurs."""

    def __init__(self, record: Record) -> None:
        self.text, self._locator = record.text, Locator(record)
        self._quotes: dict[str, tuple[int, int] | None] = {}
        self.marked: dict[tuple[int, int], Phrase] = {}
        for mention in record.mentions:
            self.marked.setdefault(mention.place, self._phrase(mention, mention.label))

    def ends(self, row: fields.Row, where: str) -> list[Phrase]:
        values = [fields.required(row, role, where) for role in ("head", "tail")]
        pair = self._locator.pair(values[0], values[1], where)
        phrases = []
        for role, value in enumerate(values):
            given = {"text": value} if isinstance(value, str) else value
            if found := pair or self._locator.pair(value, value, where):
                phrases.append(self._phrase(found[role], fields.name(given, "label", where)))
            else:
                phrases.append(Phrase(given["text"], None))
        return phrases

    def evidence(self, value: Any, where: str) -> tuple[int, int] | None:
        """An LLM's own rows often quote their evidence."""
        if value is None:
            return None
        if (key := repr(value)) not in self._quotes:
            found = mention_candidates(self.text, value, f"{where}, in 'evidence'")
            self._quotes[key] = found[0].place if len(found) == 1 else None
        return self._quotes[key]

    def _phrase(self, mention: Mention, label: str | None) -> Phrase:
        words = self.text[mention.start : mention.end]
        if label not in (None, UNTYPED):
            return Phrase(words, mention.place, label)
        return self.marked.get(mention.place) or Phrase(words, mention.place)


def _claim(row: fields.Row, places: _Places, where: str) -> PlainTriplet:
    label = fields.name(row, "label", where)
    if label is None:
        raise RelvalError(f"{where}: the triplet has no label")
    head, tail = places.ends(row, where)
    valid = row.get("valid")
    if valid not in (None, True, False):
        raise fields.unexpected(where, "'valid' to be true, false or null", valid)
    source = fields.name(row, "source", where)
    return PlainTriplet(
        head=head,
        label=label,
        tail=tail,
        score=_number(row, "score", where),
        sources=(source,) if source else (),
        validity=_number(row, "validity", where, probability=True),
        valid=None if valid is None else bool(valid),
        evidence=places.evidence(row.get("evidence"), where),
        reason=fields.name(row, "reason", where),
    )


def _number(row: fields.Row, key: str, where: str, probability: bool = False) -> float | None:
    value = row.get(key)
    if value is None:
        return None
    if isinstance(value, str):  # an LLM's "0.9", which `validate` passes through
        with suppress(ValueError):
            value = float(value)
    low, high = (0, 1) if probability else (-1e300, 1e300)
    if isinstance(value, bool) or not (isinstance(value, int | float) and low <= value <= high):
        kind = "a number from 0 to 1" if probability else "a number"
        raise fields.unexpected(where, f"{key!r} to be {kind}, or null", value)
    return float(value)
