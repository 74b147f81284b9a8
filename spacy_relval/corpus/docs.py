"""Records to gold Docs, and Docs to and from DocBin files."""

import zlib
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Sequence
from itertools import pairwise
from pathlib import Path

import spacy
from spacy.language import Language
from spacy.tokens import Doc, DocBin, Span
from spacy.util import filter_spans
from spacy.vocab import Vocab

from ..errors import RelvalError
from ..files import replacing
from ..gold import MENTIONS_KEY, set_judged
from ..triplets import Triplet
from .record import Mention, Record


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
    pairs = [(r.head, r.tail) for r in record.relations] + (record.negatives or [])
    mentions = list(dict.fromkeys([*record.mentions, *(m for pair in pairs for m in pair)]))
    mentions.sort(key=lambda m: (m.start, m.end))
    tokens = record.tokens
    if tokens is None:
        tokens = _token_offsets(nlp.tokenizer(record.text), record.text)
    doc = _build(nlp.vocab, record.text, tokens, mentions, record.sentence_starts)

    places = [token.idx for token in doc]
    spans = {
        m: Span(doc, bisect_left(places, m.start), bisect_right(places, m.end - 1), label=m.label)
        for m in mentions
    }
    doc.spans[MENTIONS_KEY] = list(spans.values())
    doc.set_ents(
        filter_spans(spans.values()), default="outside" if record.all_mentions else "missing"
    )
    doc._.triplets = [Triplet(spans[r.head], r.label, spans[r.tail]) for r in record.relations]
    if record.negatives is not None:
        set_judged(doc, [(spans[head], spans[tail]) for head, tail in record.negatives])
    return doc


def write_docbin(docs: Iterable[Doc], path: Path) -> None:
    write_docbins({path: docs})


def write_docbins(files: dict[Path, Iterable[Doc]]) -> None:
    """Write several files; none is touched until all the Docs are made."""
    made = {path: DocBin(store_user_data=True, docs=docs) for path, docs in files.items()}
    for path, docbin in made.items():
        with replacing(path) as new:
            new.write_bytes(docbin.to_bytes())


def read_docbin(path: Path, vocab: Vocab) -> list[Doc]:
    advice = "`spacy-relval convert` makes one from annotations"
    if not path.exists() or path.is_dir():
        found = "a folder, not a .spacy file" if path.is_dir() else "no such file"
        raise RelvalError(f"{path}: {found}; {advice}")
    data = path.read_bytes()
    try:
        return list(DocBin(store_user_data=True).from_bytes(data).get_docs(vocab))
    except (ValueError, KeyError, TypeError, IndexError, zlib.error):
        raise RelvalError(f"{path}: not a DocBin file, or a cut-off one; {advice}") from None
