"""The stretches of text that the components read."""

import math
from bisect import bisect_right
from collections.abc import Iterable, Iterator
from itertools import pairwise

from spacy.pipeline import Sentencizer
from spacy.tokens import Doc, Span

_BY_PUNCTUATION = Sentencizer()
_STRETCH = 256


class Sentences:
    """A Doc's sentences, split at punctuation if it has none, and never inside a mention."""

    def __init__(self, doc: Doc, mentions: Iterable[Span] = ()) -> None:
        if doc.has_annotation("SENT_START"):
            starts = (doc.to_array("SENT_START") == 1).tolist()
        else:
            starts = _BY_PUNCTUATION.predict([doc])[0]
        inside = {i for mention in mentions for i in range(mention.start + 1, mention.end)}
        self.doc = doc
        self.starts = [0] + [i for i, start in enumerate(starts) if start and i and i not in inside]

    def __iter__(self) -> Iterator[Span]:
        return (self.doc[start:end] for start, end in pairwise([*self.starts, len(self.doc)]))

    def number(self, token: int) -> int:
        return bisect_right(self.starts, token) - 1

    def apart(self, one: Span, other: Span) -> int:
        return abs(self.number(one.start) - self.number(other.start))

    def around(self, one: Span, other: Span) -> Span:
        """The sentences from one mention's to the other's; of an endless one, a stretch."""
        first = self.number(min(one.start, other.start))
        after = self.number(max(one.end, other.end) - 1) + 1
        start = self.starts[first]
        end = self.starts[after] if after < len(self.starts) else len(self.doc)
        if end - start > 2 * _STRETCH:  # in whole stretches, so that neighbouring pairs share one
            low, high = min(one.start, other.start), max(one.end, other.end)
            start = max(start, (low - _STRETCH // 2) // _STRETCH * _STRETCH)
            end = min(end, math.ceil((high + _STRETCH // 2) / _STRETCH) * _STRETCH)
        while start < min(one.start, other.start) and self.doc[start].is_space:
            start += 1
        while end > max(one.end, other.end) and self.doc[end - 1].is_space:
            end -= 1
        return self.doc[start:end]
