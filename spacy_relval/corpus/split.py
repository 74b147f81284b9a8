"""Train, development and test parts: their usual names, and a seeded split."""

import random
import re
from collections.abc import Sequence

from more_itertools import map_reduce

from ..errors import RelvalError
from .record import Record

PARTS = ("train", "dev", "test")
_NAMES = {
    **dict.fromkeys(("train", "training"), "train"),
    **dict.fromkeys(("dev", "devel", "development", "val", "valid", "validation"), "dev"),
    **dict.fromkeys(("test", "testing"), "test"),
}


def part_named(name: str) -> str | None:
    """The part that a name such as `conll04_dev.json` stands for, if it names just one."""
    parts = {_NAMES[word] for word in re.findall("[a-z]+", name.lower()) if word in _NAMES}
    return parts.pop() if len(parts) == 1 else None


def split_off(
    records: Sequence[Record], share: float, seed: int
) -> tuple[list[Record], list[Record]]:
    """Return the rest and about `share` of the records, each in the order given.

    Records with the same text stay together, and both sides get relations if they can.
    """
    groups = map_reduce(range(len(records)), lambda i: tuple(records[i].text.casefold().split()))
    if len(groups) < 2:
        raise RelvalError(
            f"{records[0].where if records else 'The corpus'}: too few different texts to split "
            "into parts; annotate more, or cut long documents into several"
        )
    shuffled = list(groups.values())
    random.Random(seed).shuffle(shuffled)
    chosen: set[int] = set()
    for related in (True, False):
        kind = [g for g in shuffled if any(records[i].relations for i in g) == related]
        target = max(len(chosen) + round(share * sum(map(len, kind))), 1)
        for group in kind[:-1]:
            if len(chosen) >= target:
                break
            chosen.update(group)
    chosen = chosen or set(next(g for g in shuffled if not any(records[i].relations for i in g)))
    rest = [record for i, record in enumerate(records) if i not in chosen]
    return rest, [records[i] for i in sorted(chosen)]
