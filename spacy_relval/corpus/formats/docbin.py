"""DocBin files: this library's gold Docs, and those of spaCy's relation tutorial.

The tutorial's `doc._.rel` maps the first tokens of two entities, head and tail, to a number for
each label: 1.0 where it holds.
"""

import zlib
from collections.abc import Iterator, Sequence
from numbers import Real
from pathlib import Path
from typing import Any

from spacy.tokens import Doc, DocBin, Span
from spacy.vocab import Vocab

from ...errors import RelvalError
from ...files import display_name
from ...gold import MENTIONS_KEY, UNTYPED, gold_mentions, judged_pairs, marks_all_mentions
from ..parsing import fields
from ..record import NOT_VALID, Mention, Record, attempt

REL: Any = ("._.", "rel", None, None)
"""Where `doc.user_data` keeps `doc._.rel`."""


def read_docs(path: Path, vocab: Vocab) -> list[Doc]:
    advice = "`spacy-relval convert` makes one from annotations"
    if not path.exists() or path.is_dir():
        found = "a folder, not a .spacy file" if path.is_dir() else "no such file"
        raise RelvalError(f"{path}: {found}; {advice}")
    data = path.read_bytes()
    try:
        return list(DocBin(store_user_data=True).from_bytes(data).get_docs(vocab))
    except ValueError, KeyError, TypeError, IndexError, zlib.error:
        raise RelvalError(f"{path}: not a DocBin file, or a cut-off one; {advice}") from None


def has_rel(doc: Doc) -> bool:
    """Whether its relations are in `doc._.rel` alone."""
    return bool(doc.user_data.get(REL)) and not doc._.triplets


def read(path: Path) -> Iterator[Record]:
    yield from to_records(read_docs(path, Vocab()), display_name(path))


def to_records(docs: Sequence[Doc], name: str) -> Iterator[Record]:
    is_own = any(doc._.triplets or MENTIONS_KEY in doc.spans for doc in docs)
    for number, doc in enumerate(docs, 1):
        record = Record(f"{name}, document {number}", doc.text)
        record.tokens = [(token.idx, token.idx + len(token)) for token in doc]
        if doc.has_annotation("SENT_START"):
            record.sentence_starts = [token.idx for token in doc if token.is_sent_start]
        record.mentions = list(map(_mention, [*doc.spans.get(MENTIONS_KEY, ()), *doc.ents]))
        record.all_mentions = marks_all_mentions(doc)
        if has_rel(doc):
            _read_rel(record, doc)
        elif is_own:
            _read_triplets(record, doc)
        elif REL not in doc.user_data or len(doc.ents) > 1:
            record.never_judged()
        yield record


def _mention(span: Span) -> Mention:
    return Mention(span.start_char, span.end_char, span.label_ or UNTYPED)


def _read_triplets(record: Record, doc: Doc) -> None:
    for triplet in doc._.triplets:
        head, tail = _mention(triplet.head), _mention(triplet.tail)
        if triplet.valid is False:
            record.skipped[NOT_VALID] += 1
            record.doubt(head, tail)
        else:
            record.relate(head, triplet.label, tail)
    if (judged := judged_pairs(doc)) is not None:
        at = {mention.place: mention for mention in map(_mention, gold_mentions(doc))}
        record.negatives = [(at[head], at[tail]) for head, tail in sorted(judged)]


def _read_rel(record: Record, doc: Doc) -> None:
    """As in the tutorial's training, a pair that is not listed is unrelated."""
    where, rel = record.where, doc.user_data[REL]
    by_token = {entity.start: _mention(entity) for entity in doc.ents}
    for pair, scores in rel.items() if isinstance(rel, dict) else [(None, rel)]:
        first, second = pair if isinstance(pair, tuple) and len(pair) == 2 else (-1, -1)
        head, tail = by_token.get(first), by_token.get(second)
        if (first, second) != pair or not _is_scores(scores):
            expected = "doc._.rel to give two token positions a number for each label"
            record.relate(head, fields.unexpected(where, expected, repr(scores)), tail)
            continue
        for label in (label for label, score in scores.items() if score >= 0.5):
            name = attempt(fields.as_name, label, "a label", where)
            record.relate(head, name, tail, f"{where}, tokens {first} and {second}")


def _is_scores(scores: Any) -> bool:
    return isinstance(scores, dict) and all(isinstance(s, Real) for s in scores.values())
