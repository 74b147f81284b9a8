"""What a network is asked: text, mentions by character offsets, and pairs of them."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from spacy.tokens import Span

from ...doc.plain import PlainSpan
from ..pairs import Hypothesis, Pair


class Marked(NamedTuple):
    start: int
    end: int
    type: int
    """0 where the type is unknown."""


@dataclass
class Query:
    first: Marked
    second: Marked
    directions: tuple[bool, ...] = (False, True)
    """The directions worth reading, as `Hypothesis.backward` names them."""
    hypotheses: Sequence[Hypothesis] = ()


@dataclass
class Passage:
    text: str
    mentions: list[Marked]
    """All that are marked when the passage is read in one pass; the queries' are among them."""
    queries: list[Query]


def to_passages(pairs: Sequence[Pair], types: Sequence[str]) -> tuple[list[Passage], np.ndarray]:
    """One passage for each context, and for each of their queries the number of its pair. Only
    `types` get typed markers."""
    type_ids: dict[str | None, int] = {name: i for i, name in enumerate(types, 1)}
    by_context = defaultdict(list)
    for i, pair in enumerate(pairs):
        by_context[id(pair.context.doc), pair.context.start, pair.context.end].append(i)

    def marked(span: Span, name: str | None, context: PlainSpan) -> Marked:
        return Marked(*context.place_of(span), type_ids.get(name, 0))

    passages = []
    for (_, start, end), members in by_context.items():
        context, mentions = PlainSpan(pairs[members[0]].context), pairs[members[0]].mentions
        low, high = (bisect_left(mentions, i, key=lambda m: m[0].start) for i in (start, end))
        passage = Passage(context.text, [marked(*m, context) for m in mentions[low:high]], [])
        for pair in (pairs[i] for i in members):
            open_ways = [half.any() for half in pair.allowed.reshape(2, -1)]
            query = Query(
                marked(pair.first, pair.types[0], context),
                marked(pair.second, pair.types[1], context),
                tuple(backward for backward in (False, True) if open_ways[backward]),
                pair.hypotheses,
            )
            passage.queries.append(query)
        passages.append(passage)
    return passages, np.array([i for members in by_context.values() for i in members], dtype=int)
