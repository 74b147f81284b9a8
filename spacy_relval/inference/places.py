"""Where in its text a triplet may be stated, whose head and tail are given by name."""

import math
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property

from spacy.tokens import Span

from ..corpus.parsing.grounding import closest_pair
from ..corpus.record import Mention
from ..doc.sentences import Sentences
from ..schema.templates import label_words

SENTENCES_APART = 2
"""Occurrences of a head and a tail are tried together up to this many sentences apart."""
NEAREST = 4
"""For each occurrence of a head, this many of the tail on either side are tried."""
MOST_PLACES = 16
"""Each costs a pass of the model, and each is a chance for a false triplet to get through."""
_STEM = 4
Occurrence = tuple[Mention, Mention]


class Places:
    def __init__(self, spans: Mapping[Mention, Span], sentences: Sentences) -> None:
        self.spans, self.sentences = spans, sentences

    def of(self, heads: Sequence[Mention], tails: Sequence[Mention]) -> list[Occurrence]:
        """The occurrences that stand near each other, nearest first; or else the closest two."""
        if not heads or not tails:
            return []
        near = [
            (head, tail)
            for head in heads
            for place in [bisect_left(tails, head)]
            for tail in tails[max(0, place - NEAREST) : place + NEAREST]
            if (head.end <= tail.start or tail.end <= head.start)
            and self.sentences.apart(self.spans[head], self.spans[tail]) <= SENTENCES_APART
        ]
        near.sort(key=lambda pair: abs(pair[0].start - pair[1].start))
        return near or [closest_pair(heads, tails) or (heads[0], tails[0])]

    def likeliest(self, places: Sequence[Occurrence], wording: Iterable[str]) -> list[Occurrence]:
        """Up to `MOST_PLACES`, each in other words: first those that have the rare words of the
        label's `wording`, then those within one sentence, then those with any rare word."""
        if len(places) <= MOST_PLACES:
            return list(places)
        wanted = {stem for text in wording for stem in _stems(text)}

        def rank(place: Occurrence) -> tuple[float, int, float]:
            first, last = sorted(self.sentences.number(self.spans[m].start) for m in place)
            shared = {stem for i in range(first, last + 1) for stem in wanted & self._words[i]}
            overlap = math.fsum(self._rarity[stem] for stem in shared) / (1 + last - first)
            return -overlap, last - first, -self._oddness[first]

        chosen: dict[tuple[str, ...], Occurrence] = {}
        for place in sorted(places, key=rank):
            head, tail = (self.spans[mention] for mention in place)
            chosen.setdefault((head.text, tail.text, self.sentences.around(head, tail).text), place)
            if len(chosen) == MOST_PLACES:
                break
        return list(chosen.values())

    @cached_property
    def _words(self) -> list[set[str]]:
        return [_stems(sentence.text) for sentence in self.sentences]

    @cached_property
    def _rarity(self) -> dict[str, float]:
        counts = Counter(stem for words in self._words for stem in words)
        return {stem: math.log((len(self._words) + 1) / n) for stem, n in counts.items()}

    @cached_property
    def _oddness(self) -> list[float]:
        return [math.fsum(map(self._rarity.__getitem__, words)) for words in self._words]


def _stems(text: str) -> set[str]:
    return {word[:_STEM] for word in label_words(text) if word.isalpha()}
