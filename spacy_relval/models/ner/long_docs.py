"""A bound on the memory of `ner`'s encoder, which would read a whole batch of Docs at once."""

from collections.abc import Callable
from typing import Any

from spacy.tokens import Doc
from thinc.api import Model, chain
from thinc.layers.chain import forward as chain_forward

from ...batching import by_length

PIECE, OVERLAP = 1920, 96
"""In tokens. Both are multiples of the config's stride, so a token is read in the same windows."""


def in_pieces(*layers: Model) -> Model:
    """A `chain` that predicts on long Docs piece by piece, and on short ones sorted by length."""
    whole: Model = chain(*layers)
    dims = {name: whole.maybe_get_dim(name) for name in whole.dim_names}
    return Model(whole.name, _forward, init=whole.init, dims=dims, layers=whole.layers)


def _forward(model: Model, docs: list[Doc], is_train: bool) -> tuple[list[Any], Callable]:
    if is_train:
        return chain_forward(model, docs, is_train)
    pieces = [(i, start) for i, doc in enumerate(docs) for start in range(0, len(doc) or 1, PIECE)]
    vectors = {}
    for batch in by_length(pieces, lambda piece: min(PIECE, len(docs[piece[0]]) - piece[1])):
        outputs, _ = chain_forward(model, [_piece(docs[i], start) for i, start in batch], False)
        for (i, start), output in zip(batch, outputs, strict=True):
            vectors[i, start] = output[min(start, OVERLAP) :][:PIECE]
    by_doc: list[list[Any]] = [[] for _ in docs]
    for i, start in pieces:
        by_doc[i].append(vectors.pop((i, start)))
    return [model.ops.xp.concatenate(parts) for parts in by_doc], lambda gradients: []


def _piece(doc: Doc, start: int) -> Doc:
    if len(doc) <= PIECE:
        return doc
    span = doc[max(0, start - OVERLAP) : start + PIECE + OVERLAP]
    return Doc(doc.vocab, [token.text for token in span], [bool(t.whitespace_) for t in span])
