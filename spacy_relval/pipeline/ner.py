"""A mention finder reads a plain twin of a Doc, and `relation_ner`, which does so by itself."""

from collections.abc import Callable, Iterable
from typing import Any

from spacy.pipeline import EntityRecognizer
from spacy.tokens import Doc, Span
from spacy.util import filter_spans

from ..doc.plain import Plain, language_of
from ..doc.sentences import Sentences, set_sentence_starts, tokens_at


class Twin:
    """A Doc of the plain text, with the way to and from the offsets of the source."""

    def __init__(self, plain: Plain, tokenizer: Callable[[str], Doc]) -> None:
        self.plain, self.doc = plain, tokenizer(plain.text)

    def set_sentence_starts(self, source_offsets: Iterable[int], others: int = -1) -> None:
        places = (self.plain.from_source(offset, offset)[0] for offset in source_offsets)
        set_sentence_starts(self.doc, [0, *tokens_at(self.doc, places)], others)

    def source_offsets(self, span: Span) -> tuple[int, int]:
        return self.plain.to_source(span.start_char, span.end_char)


class PlainEntityRecognizer(EntityRecognizer):
    """spaCy's `ner`, for which line ends, hyphens at them, and markup are not there."""

    tokenizer: Callable[[str], Doc]

    def predict(self, docs: Iterable[Doc]) -> Any:
        docs = list(docs)
        twins = list(map(self._twin, docs))
        read = [doc if twin is None else twin.doc for doc, twin in zip(docs, twins, strict=True)]
        return twins, read, super().predict(read)

    def set_annotations(self, docs: Iterable[Doc], scores: Any) -> None:
        twins, read, states = scores
        super().set_annotations(read, states)
        for doc, twin in zip(docs, twins, strict=True):
            if twin is not None:
                found = _spans(doc, ((twin.source_offsets(ent), ent) for ent in twin.doc.ents))
                taken = {token.i for ent in doc.ents for token in ent}
                new = [span for span in found if taken.isdisjoint(range(span.start, span.end))]
                doc.set_ents([*doc.ents, *new])

    def _twin(self, doc: Doc) -> Twin | None:
        plain = Plain(text := doc.text, language_of(doc))
        if plain.text == text or not plain.text:
            return None
        twin = Twin(plain, self.tokenizer)
        twin.set_sentence_starts(sentence.start_char for sentence in Sentences(doc))
        preset = ((plain.from_source(ent.start_char, ent.end_char), ent) for ent in doc.ents)
        twin.doc.set_ents(_spans(twin.doc, preset), default="unmodified")
        return twin


def _spans(doc: Doc, places: Iterable[tuple[tuple[int, int], Span]]) -> list[Span]:
    spans = (
        doc.char_span(start, end, span.label, alignment_mode="expand")
        for (start, end), span in places
        if start < end
    )
    return filter_spans(span for span in spans if span is not None and len(span))
