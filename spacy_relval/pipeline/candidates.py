"""The pairs of mentions that are worth a question."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from spacy.tokens import Span

from ..triplets import PairKey, offsets
from .sentences import Sentences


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


def nearby_pairs(
    mentions: Sequence[Span], sentences: Sentences, sentence_window: int, max_distance: int
) -> Iterator[tuple[Span, Span]]:
    """Pairs of `mentions`, which are in text order, that are few enough sentences apart and have
    at most `max_distance` tokens between them."""
    numbers = [sentences.number(mention.start) for mention in mentions]
    for i, first in enumerate(mentions):
        for j in range(i + 1, len(mentions)):
            second = mentions[j]
            if numbers[j] - numbers[i] > sentence_window or second.start - first.end > max_distance:
                break
            yield first, second
