"""Batches of similar length under a budget, so that little of the work is padding."""

from collections.abc import Callable, Iterable, Iterator
from typing import TypeVar

T = TypeVar("T")
WORDPIECES_PER_BATCH = 1024


def first_within(items: Iterable[T], length: Callable[[T], int], budget: int) -> Iterator[T]:
    for item in items:
        if budget <= 0:
            return
        budget -= length(item)
        yield item


def by_length(
    items: Iterable[T],
    length: Callable[[T], int],
    budget: int = WORDPIECES_PER_BATCH,
    rows: Callable[[T], int] = lambda item: 1,
) -> Iterator[list[T]]:
    """Yield batches whose padded size is within the budget, or that hold a single item."""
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
