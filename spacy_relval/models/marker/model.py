"""`spacy_relval.MarkerModel.v1`, the default model of both components."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np
from spacy.util import registry
from thinc.api import Model

from spacy_relval_plugin.settings import MarkerSettings, takes

from ..pairs import Pair
from .shim import MarkerShim


@registry.architectures("spacy_relval.MarkerModel.v1")
@takes(MarkerSettings)
def marker_model(hypotheses: str = "none", **settings: Any) -> Model:
    return Model(
        "marker",
        _forward,
        init=_initialize,
        dims={"nO": None, "width": None},
        shims=[MarkerShim(MarkerSettings(**settings), hypotheses)],
        attrs={"types": [], "dropout_rate": 0.0, "begin_updates": _begin_updates},
    )


def marker_of(model: Model) -> MarkerShim | None:
    return next((shim for shim in model.shims if isinstance(shim, MarkerShim)), None)


def describe(model: Model) -> None:
    """Bring the model's dimensions and attributes in line with its shim's network."""
    shim: Any = marker_of(model)
    model.set_dim("nO", 2 * shim.shape.n_labels, force=True)
    model.set_dim("width", shim.network.encoder.config.hidden_size, force=True)
    model.attrs["reads_hypotheses"] = shim.shape.hypotheses != "none"
    # Text that attends to a hypothesis can't also say, unbiased, which label holds.
    model.attrs["scores_labels"] = shim.shape.hypotheses != "separate"
    model.attrs["architecture"] = vars(shim.shape)


def _initialize(model: Model, X: Any = None, Y: Any = None) -> None:
    shim: Any = marker_of(model)
    shim.initialize(
        (model.get_dim("nO") if Y is None else Y.shape[1]) // 2, len(model.attrs["types"])
    )
    describe(model)


def _forward(model: Model, pairs: Sequence[Pair], is_train: bool) -> tuple[Any, Callable]:
    shim: Any = marker_of(model)
    if not is_train:
        return model.ops.asarray(shim.score(pairs, model.attrs["types"])), lambda gradient: []
    parts, scores = list(_begin_updates(model, pairs)), shim.unread(pairs)
    for rows, part, _ in parts:
        scores[rows] = part

    def backprop(gradient: Any) -> list[Any]:
        for rows, _, backprop_part in parts:
            backprop_part(gradient[rows])
        return []

    return model.ops.asarray(scores), backprop


def _begin_updates(
    model: Model, pairs: Sequence[Pair]
) -> Iterator[tuple[np.ndarray, np.ndarray, Callable]]:
    shim: Any = marker_of(model)
    return shim.begin_updates(pairs, model.attrs["types"], model.attrs["dropout_rate"])
