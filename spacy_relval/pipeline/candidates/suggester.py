"""The pairs of mentions that are worth a question."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby, islice

import numpy as np
from spacy.tokens import Span

from ...doc.sentences import Sentences
from ...doc.triplets import PairKey, offsets
from ...errors import BadDocumentError


@dataclass
class Pair:
    first: Span
    """The mention that comes first in the text."""
    second: Span
    context: Span
    types: tuple[str | None, str | None]
    allowed: np.ndarray
    """Which of the inventory's options are open for this pair."""

    @property
    def key(self) -> PairKey:
        return offsets(self.first), offsets(self.second)


def within_limit(
    pairs: Iterable[tuple[Span, Span]], sentences: Sentences, max_pairs: int
) -> Iterator[tuple[Span, Span]]:
    """Refuse a sentence with more pairs, such as a table that has lost its layout."""
    for _, group in groupby(pairs, lambda pair: sentences.number(pair[0].start)):
        found = list(islice(group, max_pairs + 1))
        if len(found) > max_pairs:
            first = found[0][0]
            raise BadDocumentError(
                f"The sentence at character {first.start_char:,} "
                f"({first.doc[first.start : first.start + 6].text[:60]!r}…) has over {max_pairs:,} "
                "pairs of mentions. Split it into sentences, or raise max_pairs"
            )
        yield from found


def nearby_pairs(
    mentions: Sequence[Span], sentences: Sentences, sentence_window: int, max_distance: int
) -> Iterator[tuple[Span, Span]]:
    """Pairs of `mentions`, which are in text order, that are few enough sentences apart and have
    at most `max_distance` tokens between them."""
    numbers = [sentences.number(mention.start) for mention in mentions]
    for i, first in enumerate(mentions):
        for j in range(i + 1, len(mentions)):
            second = mentions[j]
            is_near = numbers[j] - numbers[i] <= sentence_window
            if not (is_near and sentences.is_within(first, second, max_distance)):
                break
            yield first, second
