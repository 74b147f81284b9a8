"""`spacy_relval.nearby_pairs.v1`, the default suggester."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass

from spacy.tokens import Span
from spacy.util import registry

from spacy_relval_plugin.settings import Count, Settings

from ...doc.sentences import Sentences
from ...errors import check_fields

Suggester = Callable[[Sequence[Span], Sentences], Iterable[tuple[Span, Span]]]
"""From a Doc's mentions, in text order, to the pairs of them that are worth a question."""


@registry.misc("spacy_relval.nearby_pairs.v1")
@dataclass(frozen=True)
class NearbyPairs:
    sentence_window: Count = Settings.sentence_window
    max_distance: Count = Settings.max_distance

    def __post_init__(self) -> None:
        check_fields(self)

    def __call__(
        self, mentions: Sequence[Span], sentences: Sentences
    ) -> Iterator[tuple[Span, Span]]:
        numbers = [sentences.number(mention.start) for mention in mentions]
        for i, first in enumerate(mentions):
            for j in range(i + 1, len(mentions)):
                second = mentions[j]
                is_near = numbers[j] - numbers[i] <= self.sentence_window
                if not (is_near and sentences.is_within(first, second, self.max_distance)):
                    break
                yield first, second
