"""A batcher for `spacy train`."""

import random
from collections.abc import Callable, Iterable, Iterator

from spacy.training import Example
from spacy.util import minibatch, registry


@registry.batchers("spacy_relval.batch_by_length.v1")
def batch_by_length(
    words: int, buffer: int = 512
) -> Callable[[Iterable[Example]], Iterator[list[Example]]]:
    """Batches of about `words` tokens and of similar length, in random order. Drops nothing."""

    def batcher(examples: Iterable[Example]) -> Iterator[list[Example]]:
        for pool in minibatch(examples, buffer):
            batches: list[list[Example]] = [[]]
            size = 0
            for example in sorted(pool, key=len):
                if size >= words:
                    batches.append([])
                    size = 0
                batches[-1].append(example)
                size += len(example)
            random.shuffle(batches)
            yield from batches

    return batcher
