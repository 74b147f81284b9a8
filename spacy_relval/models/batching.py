"""Batches of similar length under a budget, so that little of the work is padding."""

from collections.abc import Callable, Iterable, Iterator
from typing import TypeVar

import torch

T = TypeVar("T")
WORDPIECES_PER_BATCH = 1024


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


def padded(rows: list[list[int]], device: torch.device, value: int = 0) -> torch.Tensor:
    width = max(map(len, rows))
    return torch.tensor([row + [value] * (width - len(row)) for row in rows], device=device)
