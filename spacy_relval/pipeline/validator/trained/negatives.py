"""Sampling the false triplets that a validator trains on, the confusable ones most."""

from collections.abc import Collection, Mapping, Sequence
from typing import Any

import numpy as np
from spacy.tokens import Span

from spacy_relval_plugin.settings import ValidatorSettings

from ....doc.triplets import PairKey
from ....models.pairs import Pair
from ....schema.names import letters
from ...inventory import NO_RELATION, Inventory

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
        self,
        candidates: Sequence[Pair],
        untyped: Sequence[Pair],
        gold: Mapping[PairKey, Any],
        suspects: Collection[PairKey],
    ) -> list[Pair]:
        """One Doc's related pairs, and a sample of its wrong-mention ones. `untyped` has the
        candidates that there are when types are hidden; `suspects` look related."""
        related = [pair for pair in candidates if pair.key in gold]
        unrelated = [pair for pair in candidates if pair.key not in gold]
        in_triplet = {mention for key in gold for mention in key}

        def at_first(pair: Pair) -> float:
            return 3.0 if pair.key in suspects else 0.3 if in_triplet & set(pair.key) else 0.15

        weights = [_BASE_WEIGHT + self._suspicion.get(_identity(p), at_first(p)) for p in unrelated]
        count = self.settings.wrong_mentions * max(1, len(related))
        chosen = related + [unrelated[i] for i in self._draw(weights, count)]
        if not self.inventory.types:
            return chosen
        hidden = {pair.key: pair for pair in untyped}
        chosen = [hidden[p.key] if self._random.random() < UNTYPED_SHARE else p for p in chosen]
        fitting = {pair.key for pair in candidates}
        misfits = [pair for pair in untyped if pair.key not in fitting and pair.key not in gold]
        return chosen + [misfits[i] for i in self._draw([1] * len(misfits), UNTYPED_SHARE * count)]

    def near_misses(self, related: Sequence[Pair], mentions: Sequence[Span]) -> list[Pair]:
        """Related pairs with one mention as `ner` gets it wrong: cut short, run on or mistyped."""
        real, types = {(m.start, m.end) for m in mentions}, self.inventory.types
        misses = []
        for i in self._draw([1] * len(related), self.settings.wrong_spans * len(related)):
            pair, side = related[i], self._random.integers(2)
            ends = [(pair.first, pair.types[0]), (pair.second, pair.types[1])]
            (span, name), (other, _) = ends[side], ends[1 - side]
            moves = [(0, -1), (0, -1), (1, 0), (1, 0), (0, -2), (2, 0), (0, 1), (-1, 0), (0, 2)]
            variants = [
                (span.doc[start:end], name)
                for start, end in ((span.start + a, span.end + b) for a, b in moves)
                if pair.context.start <= start < end <= pair.context.end
                and (end <= other.start or start >= other.end)
                and (start, end) not in real
                and letters(span.doc[start:end].text) != letters(span.text)
            ]
            variants += [(span, kind) for kind in types if kind != name]
            fitting = []
            for variant in variants:
                ends[side] = variant
                (first, one), (second, two) = ends
                allowed = self.inventory.allowed(one, two)
                if allowed.any():
                    fitting.append(Pair(first, second, pair.context, (one, two), allowed))
            misses += [fitting[j] for j in self._draw([1] * len(fitting), 1)]
        return misses

    def confusable(self, true: Sequence[int]) -> np.ndarray:
        """For each option, how much it deserves to be drawn as a false one beside these."""
        weights = _BASE_WEIGHT + self._confusion[list(true) or [NO_RELATION]].mean(0)
        for option in true:
            weights[option - len(self.inventory.labels)] += _REVERSED_WEIGHT
        return weights

    def options(
        self, true: Sequence[int], false: Sequence[int], weights: Sequence[float]
    ) -> dict[int, bool]:
        """The true options of a pair, and a sample of the false ones."""
        drawn = self._draw(weights, self.settings.wrong_labels)
        return dict.fromkeys(true, True) | {false[i]: False for i in drawn}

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
