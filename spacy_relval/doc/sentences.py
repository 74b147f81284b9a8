"""A Doc's sentences, and the stretches that the components read."""

import math
from bisect import bisect_right
from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import accumulate, pairwise
from typing import Any

import numpy as np
from spacy.tokens import Doc, Span

from .layout import HEADING, Block, LeadIn, blocks, lead_ins
from .plain import language_of
from .splitter import sentence_starts

_STRETCH = 256


def tokens_at(doc: Doc, offsets: Iterable[int]) -> list[int]:
    """The first token from each offset on, in order and once each."""
    return np.unique(np.searchsorted(doc.to_array("IDX"), list(offsets))).tolist()


class Sentences:
    """A Doc's own sentences if it has any, or else the splitter's. None starts inside a mention."""

    def __init__(self, doc: Doc, mentions: Iterable[Span] = ()) -> None:
        self.doc = doc
        if doc.has_annotation("SENT_START"):
            starts = np.flatnonzero(doc.to_array("SENT_START") == 1).tolist()
        else:
            starts = tokens_at(doc, sentence_starts(self._text, language_of(doc)))
        inside = {i for mention in mentions for i in range(mention.start + 1, mention.end)}
        self.starts = [0] + [i for i in starts if 0 < i < len(doc) and i not in inside]

    def __iter__(self) -> Iterator[Span]:
        return (self.doc[start:end] for start, end in pairwise([*self.starts, len(self.doc)]))

    def number(self, token: int) -> int:
        return bisect_right(self.starts, token) - 1

    def apart(self, one: Span, other: Span) -> int:
        return abs(self.number(one.start) - self.number(other.start))

    def is_within(self, first: Span, second: Span, tokens: int) -> bool:
        """Whether at most so many tokens lie between them, line ends and markup aside."""
        if second.start - first.end <= tokens:
            return True
        return self._counted[second.start] - self._counted[first.end] <= tokens

    def around(self, one: Span, other: Span, in_layout: bool = False) -> Span:
        """The sentences from one mention's to the other's; of an endless one, a stretch. With
        `in_layout`, from the line that introduces their list or table, which may deny it all; and
        for mentions under two headings, both sections whole."""
        low, high = min(one.start, other.start), max(one.end, other.end)
        after = self.number(high - 1) + 1
        start = self.starts[self.number(low)]
        end = self.starts[after] if after < len(self.starts) else len(self.doc)
        if in_layout:
            start = self._lead_in(start)
            first, last = (bisect_right(self._headings, i) for i in (low, high - 1))
            if first != last:
                start = min(start, self._headings[first - 1] if first else start)
                end = max(
                    end, self._headings[last] if last < len(self._headings) else len(self.doc)
                )
        if end - start > 2 * _STRETCH:  # in whole stretches, so that neighbouring pairs share one
            start = max(start, (low - _STRETCH // 2) // _STRETCH * _STRETCH)
            end = min(end, math.ceil((high + _STRETCH // 2) / _STRETCH) * _STRETCH)
        while start < low and self.doc[start].is_space:
            start += 1
        while end > high and self.doc[end - 1].is_space:
            end -= 1
        return self.doc[start:end]

    def _lead_in(self, start: int) -> int:
        i = bisect_right(self._lead_ins, self._offsets[start], key=lambda each: each.start) - 1
        if i < 0 or self._offsets[start] >= self._lead_ins[i].end:
            return start
        return self.starts[self.number(bisect_right(self._offsets, self._lead_ins[i].place) - 1)]

    @cached_property
    def _offsets(self) -> list[int]:
        return self.doc.to_array("IDX").tolist()

    @cached_property
    def _text(self) -> str:
        return self.doc.text

    @cached_property
    def _blocks(self) -> list[Block]:
        return list(blocks(self._text, language_of(self.doc)))

    @cached_property
    def _lead_ins(self) -> list[LeadIn]:
        return list(lead_ins(self._text, self._blocks))

    @cached_property
    def _headings(self) -> list[int]:
        return tokens_at(self.doc, (each.opening for each in self._blocks if each.kind == HEADING))

    @cached_property
    def _counted(self) -> list[int]:
        return [0, *accumulate(bool(token.text.strip().strip("*_`")) for token in self.doc)]


def set_sentence_starts(doc: Doc, starts: Iterable[int], others: int = -1) -> None:
    """`others` is -1 where they start none, and 0 where a parser is to say."""
    flags: Any = np.full(len(doc), others, np.int64)
    flags[[i for i in starts if i < len(doc)]] = 1
    if len(doc):
        doc.from_array(["SENT_START"], flags.astype(np.uint64))


def add_sentences(doc: Doc) -> Doc:
    """`relation_sentencizer`: gives a Doc that has no sentences those of the splitter."""
    if not doc.has_annotation("SENT_START"):
        set_sentence_starts(doc, Sentences(doc, doc.ents).starts)
    return doc
