"""Spans as the networks read them: unwrapped, and without markup."""

from spacy.tokens import Span

from .plain import Plain, plain_name
from .sentences import language_of


class PlainSpan(Plain):
    def __init__(self, span: Span) -> None:
        super().__init__(span.text, language_of(span.doc))
        self._origin = span.start_char

    def place_of(self, inner: Span) -> tuple[int, int]:
        return self.from_source(inner.start_char - self._origin, inner.end_char - self._origin)


def name_of(mention: Span) -> str:
    return plain_name(mention.text, language_of(mention.doc))
