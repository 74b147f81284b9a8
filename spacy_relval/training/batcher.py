"""A batcher for `spacy train`."""

import random
from collections.abc import Callable, Iterable, Iterator

from spacy.training import Example
from spacy.util import minibatch, registry

from ..batching import by_size


@registry.batchers("spacy_relval.batch_by_length.v1")
def batch_by_length(
    words: int, buffer: int = 512
) -> Callable[[Iterable[Example]], Iterator[list[Example]]]:
    """Batches of about `words` tokens and of similar length, in random order. Drops nothing."""

    def batcher(examples: Iterable[Example]) -> Iterator[list[Example]]:
        for pool in minibatch(examples, buffer):
            batches = list(by_size(sorted(pool, key=len), len, words))
            random.shuffle(batches)
            yield from batches

    return batcher
