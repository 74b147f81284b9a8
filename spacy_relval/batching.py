"""Cutting a stream of items into batches by their size."""

import random
from collections.abc import Callable, Iterable, Iterator

from spacy.training import Example
from spacy.util import minibatch, registry

WORDPIECES_PER_BATCH = 1024


def first_within[T](items: Iterable[T], size: Callable[[T], int], budget: float) -> Iterator[T]:
    """Items up to the one that fills the budget. No further one is drawn."""
    for item in items:
        yield item
        budget -= size(item)
        if budget <= 0:
            return


def by_size[T](items: Iterable[T], size: Callable[[T], int], budget: int) -> Iterator[list[T]]:
    """Runs of items, each closed by the one that fills the budget."""
    rest = iter(items)
    while batch := list(first_within(rest, size, budget)):
        yield batch


def by_padded_size[T](
    items: Iterable[T],
    length: Callable[[T], int],
    budget: int = WORDPIECES_PER_BATCH,
    rows: Callable[[T], int] = lambda item: 1,
) -> Iterator[list[T]]:
    """Batches of similar length that are within the budget once padded, or hold a single item."""
    batch: list[T] = []
    count = 0
    for item in sorted(items, key=length):
        if batch and (count + rows(item)) * length(item) > budget:
            yield batch
            batch, count = [], 0
        batch.append(item)
        count += rows(item)
    if batch:
        yield batch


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
