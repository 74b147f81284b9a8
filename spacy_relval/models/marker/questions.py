"""Pairs of Spans as the passages that a network reads."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Sequence

import numpy as np
from spacy.tokens import Span

from ...doc.plain_spans import PlainSpan
from ...pipeline.candidates.suggester import Pair
from .passages import Hypothesis, Marked, Passage, Query


def to_passages(
    pairs: Sequence[Pair],
    mentions: Sequence[tuple[Span, str | None]],
    hypotheses: Sequence[list[Hypothesis]],
    types: Sequence[str],
) -> tuple[list[Passage], np.ndarray]:
    """One passage for each context, and for each pair the number of its query.

    `mentions` are in text order within each Doc. Only `types` get typed markers.
    """
    type_ids: dict[str | None, int] = {name: i for i, name in enumerate(types, 1)}
    by_doc = defaultdict(list)
    for mention in mentions:
        by_doc[id(mention[0].doc)].append(mention)
    by_context = defaultdict(list)
    for i, pair in enumerate(pairs):
        by_context[id(pair.context.doc), pair.context.start, pair.context.end].append(i)

    def marked(span: Span, name: str | None, context: PlainSpan) -> Marked:
        return Marked(*context.place_of(span), type_ids.get(name, 0))

    passages = []
    for (doc, start, end), members in by_context.items():
        context = PlainSpan(pairs[members[0]].context)
        low, high = (bisect_left(by_doc[doc], i, key=lambda m: m[0].start) for i in (start, end))
        passage = Passage(context.text, [marked(*m, context) for m in by_doc[doc][low:high]], [])
        for i in members:
            pair = pairs[i]
            open_ways = [half.any() for half in pair.allowed.reshape(2, -1)]
            query = Query(
                marked(pair.first, pair.types[0], context),
                marked(pair.second, pair.types[1], context),
                tuple(backward for backward in (False, True) if open_ways[backward]),
                hypotheses[i] if hypotheses else [],
            )
            passage.queries.append(query)
        passages.append(passage)
    order = [i for members in by_context.values() for i in members]
    return passages, np.argsort(np.array(order, dtype=int))
