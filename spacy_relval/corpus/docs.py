"""Records to gold Docs, and Docs to and from DocBin files."""

import sys
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Mapping, Sequence
from itertools import pairwise
from pathlib import Path

import spacy
from spacy.language import Language
from spacy.tokens import Doc, DocBin, Span
from spacy.util import filter_spans
from spacy.vocab import Vocab

from ..doc.triplets import Triplet
from ..errors import RelvalError
from ..files import as_unicode, write_bytes
from ..gold import MENTIONS_KEY, set_judged
from ..terminal import counted
from .account import check_readable, has_faults, report
from .formats import docbin
from .record import Mention, Record
from .tidy import settle, tidy


def blank_pipeline(lang: str) -> Language:
    try:
        return spacy.blank(lang)
    except ImportError as error:
        cause = " ".join(str(error).split())
        raise RelvalError(
            f"spaCy can't tokenise the language {lang!r}; give a code such as en or de, "
            f"or xx for any language ({cause})"
        ) from None


def make_doc(nlp: Language, text: str, cuts: Iterable[Mention]) -> Doc:
    """Tokenise a text so that each mention starts and ends at a token's boundary."""
    cuts = list(cuts)
    doc = nlp.tokenizer(text)
    if doc.text == text and all(doc.char_span(m.start, m.end) is not None for m in cuts):
        return doc
    return _build(nlp.vocab, text, _token_offsets(doc, text), cuts)


def _token_offsets(doc: Doc, text: str) -> list[tuple[int, int]]:
    """Offsets in `text` itself: some languages' tokenizers change its white space."""
    offsets, end = [], 0
    for token in doc:
        if not token.is_space and (start := text.find(token.text, end)) >= 0:
            end = start + len(token)
            offsets.append((start, end))
    return offsets


def _build(
    vocab: Vocab,
    text: str,
    tokens: Iterable[tuple[int, int]],
    mentions: Sequence[Mention],
    sentence_starts: Sequence[int] | None = None,
) -> Doc:
    """A Doc of exactly this text. What lies between the tokens becomes tokens too."""
    tokens = [(start, end) for start, end in tokens if start < end]
    token_starts = {start for start, _ in tokens}
    starts, ends = {m.start for m in mentions}, {m.end for m in mentions}
    edges = {0, len(text), *token_starts, *(end for _, end in tokens), *starts, *ends}
    words: list[str] = []
    spaces: list[bool] = []
    places: list[int] = []
    for start, end in pairwise(sorted(edges)):
        is_free = start not in token_starts and start not in starts and start + 1 not in ends
        if text[start] == " " and is_free and spaces and not spaces[-1]:
            spaces[-1] = True
            start += 1
        if start < end:
            words.append(text[start:end])
            spaces.append(False)
            places.append(start)
    flags: list[bool | int | None] | None = None
    if sentence_starts is not None:
        firsts = {0, *(bisect_left(places, start) for start in sentence_starts)}
        flags = [i in firsts for i in range(len(words))]
    return Doc(vocab, words=words, spaces=spaces, sent_starts=flags)


def record_to_doc(nlp: Language, record: Record) -> Doc:
    tokens = record.tokens
    if tokens is None:
        tokens = _token_offsets(nlp.tokenizer(record.text), record.text)
    doc = _build(nlp.vocab, record.text, tokens, _all_mentions(record), record.sentence_starts)
    _annotate(doc, record)
    default = "outside" if record.all_mentions else "missing"
    doc.set_ents(filter_spans(doc.spans[MENTIONS_KEY]), default=default)
    return doc


def _all_mentions(record: Record) -> list[Mention]:
    pairs = [(r.head, r.tail) for r in record.relations] + (record.negatives or [])
    mentions = dict.fromkeys([*record.mentions, *(m for pair in pairs for m in pair)])
    return sorted(mentions, key=lambda mention: mention.place)


def _annotate(doc: Doc, record: Record) -> None:
    places = [token.idx for token in doc]
    spans = {
        m: Span(doc, bisect_left(places, m.start), bisect_right(places, m.end - 1), label=m.label)
        for m in _all_mentions(record)
    }
    doc.spans[MENTIONS_KEY] = list(spans.values())
    doc._.triplets = [Triplet(spans[r.head], r.label, spans[r.tail]) for r in record.relations]
    if record.negatives is not None:
        set_judged(doc, [(spans[head], spans[tail]) for head, tail in record.negatives])


def write_docbins(files: Mapping[Path, Iterable[Doc]]) -> None:
    """Write several files; none is touched until all the Docs are made."""
    made = {path: DocBin(store_user_data=True, docs=docs) for path, docs in files.items()}
    for path, content in made.items():
        write_bytes(path, content.to_bytes())


def read_docbin(path: Path, vocab: Vocab) -> list[Doc]:
    """The Docs of a file. The `doc._.rel` of spaCy's relation tutorial becomes triplets."""
    docs = docbin.read_docs(path, vocab)
    if any(map(docbin.has_rel, docs)):
        records = list(docbin.to_records(docs, str(path)))
        check_readable(str(path), records)
        for doc, record in zip(docs, records, strict=True):
            tidy(record)
            settle(record)
            _annotate(doc, record)
            doc.user_data.pop(docbin.REL, None)
        if has_faults(records):
            print(*report(str(path), records), sep="\n", file=sys.stderr)
    return docs


def span_of(doc: Doc, mention: Mention) -> Span:
    """In a Doc that `make_doc` has cut for it."""
    span = doc.char_span(mention.start, mention.end, mention.label)
    assert span is not None
    return span


def write_parts(nlp: Language, parts: Mapping[Path, Sequence[Record]]) -> None:
    write_docbins({path: (record_to_doc(nlp, r) for r in rs) for path, rs in parts.items()})
    for path, records in parts.items():
        labels = [relation.label for record in records for relation in record.relations]
        mentions = sum(len(record.mentions) for record in records)
        sizes = len(records), mentions, len(labels), len(set(labels))
        described = map(counted, sizes, ("document", "mention", "triplet", "label"), strict=True)
        print(f"Out: {as_unicode(path)}: {', '.join(described)}")
        if not labels:
            print(f"Warning: {path} has no triplets, so scores on it will mean nothing")
