"""What a component's model is asked, and the layer that puts Docs before it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from spacy.tokens import Doc, Span
from thinc.api import Model

from ..doc.triplets import PairKey, offsets


class Hypothesis(NamedTuple):
    text: str
    backward: bool = False
    """Whether it is about the direction from the pair's second mention to its first."""


@dataclass(frozen=True)
class Pair:
    first: Span
    """The mention that comes first in the text."""
    second: Span
    context: Span
    types: tuple[str | None, str | None]
    allowed: np.ndarray
    """Which of the model's outputs are open for this pair."""
    mentions: Sequence[tuple[Span, str | None]] = ()
    """For a classifier: all of the Doc's, in text order and with their types."""
    hypotheses: Sequence[Hypothesis] = ()

    @property
    def key(self) -> PairKey:
        return offsets(self.first), offsets(self.second)


def with_candidates(pair_model: Model) -> Model:
    """A model that reads Docs, as spaCy's tools expect. `attrs["find"]` gives a Doc's pairs."""
    return Model("with_candidates", _forward, layers=[pair_model], refs={"pairs": pair_model})


def _forward(model: Model, docs: Sequence[Doc], is_train: bool) -> tuple[Any, Callable]:
    pair_model = model.layers[0]
    if pairs := [pair for doc in docs for pair in model.attrs["find"](doc)]:
        return pair_model(pairs, is_train)
    return model.ops.alloc2f(0, pair_model.maybe_get_dim("nO") or 0), lambda gradient: []
