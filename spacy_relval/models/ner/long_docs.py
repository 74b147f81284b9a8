"""A bound on the memory of `ner`'s encoder, which would read a whole batch of Docs at once."""

from collections.abc import Callable
from typing import Any

from more_itertools import map_reduce
from spacy.tokens import Doc
from thinc.api import Model, chain
from thinc.layers.chain import forward as chain_forward

from ...batching import by_padded_size

CHUNK, OVERLAP = 1920, 96
"""In tokens. Both are multiples of the config's stride, so a token is read in the same windows."""


def in_chunks(*layers: Model) -> Model:
    """A `chain` that predicts on long Docs chunk by chunk, and on short ones sorted by length."""
    whole: Model = chain(*layers)
    dims = {name: whole.maybe_get_dim(name) for name in whole.dim_names}
    return Model(whole.name, _forward, init=whole.init, dims=dims, layers=whole.layers)


def _forward(model: Model, docs: list[Doc], is_train: bool) -> tuple[list[Any], Callable]:
    if is_train:
        return chain_forward(model, docs, is_train)
    chunks = [(i, start) for i, doc in enumerate(docs) for start in range(0, len(doc) or 1, CHUNK)]
    vectors = {}
    for batch in by_padded_size(chunks, lambda chunk: min(CHUNK, len(docs[chunk[0]]) - chunk[1])):
        outputs, _ = chain_forward(model, [_chunk(docs[i], start) for i, start in batch], False)
        for (i, start), output in zip(batch, outputs, strict=True):
            vectors[i, start] = output[min(start, OVERLAP) :][:CHUNK]
    by_doc = map_reduce(chunks, lambda chunk: chunk[0], vectors.pop, model.ops.xp.concatenate)
    return list(by_doc.values()), lambda gradients: []


def _chunk(doc: Doc, start: int) -> Doc:
    if len(doc) <= CHUNK:
        return doc
    span = doc[max(0, start - OVERLAP) : start + CHUNK + OVERLAP]
    return Doc(doc.vocab, [token.text for token in span], [bool(t.whitespace_) for t in span])
