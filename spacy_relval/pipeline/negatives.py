"""Sampling the false triplets that a validator trains on, the confusable ones most."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from ..triplets import PairKey
from .candidates import Pair
from .hypotheses import NO_RELATION
from .inventory import Inventory
from .settings import ValidatorSettings

UNTYPED_SHARE = 0.15
"""Pairs shown without types, since outside triplets often come without."""
_BASE_WEIGHT = 0.02
_REVERSED_WEIGHT = 0.1


class NegativeSampler:
    def __init__(self, inventory: Inventory, settings: ValidatorSettings) -> None:
        self.inventory, self.settings = inventory, settings
        self._random = np.random.default_rng(np.random.randint(2**31))
        # How likely the network lately found each option, by the true one; the last row is "none".
        self._confusion = np.zeros((inventory.size + 1, inventory.size))
        self._suspicion: dict[int, float] = {}

    def pairs(
        self, candidates: Sequence[Pair], untyped: Sequence[Pair], gold: Mapping[PairKey, Any]
    ) -> list[Pair]:
        """One Doc's related pairs, and a sample of its wrong-mention ones. `untyped` has the
        candidates that there are when types are hidden."""
        related = [pair for pair in candidates if pair.key in gold]
        unrelated = [pair for pair in candidates if pair.key not in gold]
        in_triplet = {mention for key in gold for mention in key}
        weights = [
            _BASE_WEIGHT
            + self._suspicion.get(_identity(pair), 0.3 if in_triplet & set(pair.key) else 0.15)
            for pair in unrelated
        ]
        count = self.settings.wrong_mentions * max(1, len(related))
        chosen = related + [unrelated[i] for i in self._draw(weights, count)]
        if not self.inventory.types:
            return chosen
        hidden = {pair.key: pair for pair in untyped}
        chosen = [hidden[p.key] if self._random.random() < UNTYPED_SHARE else p for p in chosen]
        fitting = {pair.key for pair in candidates}
        misfits = [pair for pair in untyped if pair.key not in fitting and pair.key not in gold]
        return chosen + [misfits[i] for i in self._draw([1] * len(misfits), UNTYPED_SHARE * count)]

    def options(self, pair: Pair, gold: np.ndarray) -> list[tuple[int, bool]]:
        """The true options of a pair, and a sample of false ones."""
        true = np.flatnonzero(gold & pair.allowed).tolist()
        false = np.flatnonzero(~gold & pair.allowed).tolist()
        if self.settings.wording == "paper":
            false += [NO_RELATION] * bool(true)
            true = true or [NO_RELATION]
            weights = np.ones(len(false))
        else:
            scores = _BASE_WEIGHT + self._confusion[true or [NO_RELATION]].mean(0)
            for option in true:
                scores[option - len(self.inventory.labels)] += _REVERSED_WEIGHT
            weights = scores[false]
        drawn = self._draw(weights.tolist(), self.settings.wrong_labels)
        return [(option, True) for option in true] + [(false[i], False) for i in drawn]

    def observe(self, pair: Pair, gold: np.ndarray, probabilities: np.ndarray) -> None:
        """Note what the label head made of a pair, to draw its mistakes more often."""
        rows = np.flatnonzero(gold).tolist() or [NO_RELATION]
        self._confusion[rows] += 0.02 * (probabilities - self._confusion[rows])
        if not gold.any():
            self._suspicion[_identity(pair)] = float(probabilities.max())

    def _draw(self, weights: Sequence[float], count: float) -> list[int]:
        size = min(len(weights), int(count + self._random.random()))
        if not size:
            return []
        shares = np.array(weights) / sum(weights)
        return self._random.choice(len(weights), size, replace=False, p=shares).tolist()


def _identity(pair: Pair) -> int:
    return hash((pair.context.text, pair.key))
