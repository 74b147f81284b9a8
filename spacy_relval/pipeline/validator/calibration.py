"""From log-odds to a probability and a threshold, both fitted on development data."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from ...errors import RelvalError, check_number
from .claims import ENTAILMENT, PROPOSER, sigmoid

PRIOR_STRENGTH = 2.0
"""How firmly a fit on few examples is held to the plain mean of its signals."""
F1_TIE = 0.003
"""F1 scores this close are a tie, which the more precise threshold wins."""
VETO = 0.05
"""A triplet that the validator alone finds less likely than this gains nothing by its proposer."""
_THRESHOLDS = np.arange(0.3, 0.905, 0.01)
_SMOOTHING = 0.05


@dataclass
class Calibration:
    weights: dict[str, list[float]] = field(default_factory=dict)
    """For each set of signals ("hypothesis+proposer"), their weights and then a bias."""
    threshold: float = 0.5
    outcomes: list[tuple[float, bool]] = field(default_factory=list)
    """Validity and truth of the development triplets that a threshold decides on, best first."""
    n_gold: int = 0
    precision: float | None = None
    """The one that the user chose the threshold by."""

    def validity(self, signals: Mapping[str, float]) -> float:
        """The proposer can raise it above the validator's own only by weights that were fitted
        to a trained validator. A zero-shot one is there for what the proposer never learned."""
        mixed, own = self._mixed(signals), {k: v for k, v in signals.items() if k != PROPOSER}
        if not own or PROPOSER not in signals:
            return mixed
        alone = self._mixed(own)
        is_fitted = "+".join(sorted(signals)) in self.weights and ENTAILMENT not in own
        return mixed if is_fitted and alone >= VETO else min(mixed, alone)

    def _mixed(self, signals: Mapping[str, float]) -> float:
        names = sorted(signals)
        *weights, bias = self.weights.get("+".join(names)) or _plain_mean(len(names))
        return sigmoid(sum(w * signals[n] for w, n in zip(weights, names, strict=True)) + bias)

    def fit_weights(self, signals: Sequence[Mapping[str, float]], truth: Sequence[bool]) -> None:
        """Fit for all the signals, for the validator's alone, and for the proposer's alone."""
        everything = {name for row in signals for name in row}
        for subset in (everything, everything - {PROPOSER}, everything & {PROPOSER}):
            names = sorted(subset)
            rows = [i for i, row in enumerate(signals) if subset <= row.keys()]
            if names and rows:
                x = np.array([[*(signals[i][name] for name in names), 1.0] for i in rows])
                self.weights["+".join(names)] = _logistic(x, np.array(truth, float)[rows])

    def fit_threshold(
        self, outcomes: Sequence[tuple[float, bool]], n_gold: int, least_precision: float
    ) -> None:
        """Take the best F1 among thresholds that give `least_precision`, smoothed over
        neighbouring thresholds, since its exact peak on a small set is noise."""
        self.outcomes, self.n_gold = sorted(outcomes, reverse=True), n_gold
        validity, right = np.array(self.outcomes, dtype=float).T
        kept = 1 / (1 + np.exp((_THRESHOLDS[:, None] - validity) / _SMOOTHING))
        f1 = 2 * (kept @ right) / (kept.sum(1) + n_gold)
        precise = (kept @ right) / kept.sum(1) >= least_precision
        if precise.any():
            f1 = np.where(precise, f1, 0)
        self.threshold = round(float(_THRESHOLDS[f1 >= f1.max() - F1_TIE].max()), 2)

    def threshold_for(self, precision: float, least: float = 0.0) -> float:
        """The lowest threshold from `least` on whose development precision, less one standard
        error, is enough."""
        check_number("precision", precision, 0, 1)
        if not self.outcomes:
            raise RelvalError(
                "A precision needs development data: run `spacy-relval calibrate` first"
            )
        # With fewer triplets than this, not even one error was to be expected.
        fewest = math.ceil(round(1 / (1 - precision), 6)) if precision < 1 else math.inf
        found, best, right = None, 0.0, 0
        for n, (validity, correct) in enumerate(self.outcomes, 1):
            if validity < least:
                break
            right += correct
            if n < fewest or (n < len(self.outcomes) and self.outcomes[n][0] == validity):
                continue
            share = right / n
            bound = share - math.sqrt(share * (1 - share) / n)
            best = max(best, bound)
            if bound >= precision:
                found = validity
        if found is None:
            cause = f"the best they support is {best:.3f}" if best else "they are too few to tell"
            raise RelvalError(
                f"No threshold gives precision {precision} on the {len(self.outcomes)} "
                f"development triplets: {cause}"
            )
        return found

    def development_scores(self, threshold: float) -> tuple[float, float]:
        """Precision and recall."""
        kept = [correct for validity, correct in self.outcomes if validity >= threshold]
        return sum(kept) / max(len(kept), 1), sum(kept) / max(self.n_gold, 1)


def _plain_mean(n_signals: int) -> list[float]:
    return [1 / n_signals] * n_signals + [0.0]


def _logistic(x: np.ndarray, y: np.ndarray) -> list[float]:
    """Logistic regression by damped Newton steps; `x` ends in a column of ones."""
    prior = np.array(_plain_mean(x.shape[1] - 1))

    def loss(w: np.ndarray) -> float:
        z = x @ w
        return (np.logaddexp(0, z) - y * z).sum() + PRIOR_STRENGTH / 2 * ((w - prior) ** 2).sum()

    weights = np.zeros_like(prior)
    for _ in range(50):
        p = 0.5 * (1 + np.tanh(x @ weights / 2))
        gradient = x.T @ (p - y) + PRIOR_STRENGTH * (weights - prior)
        hessian = (x.T * (p * (1 - p))) @ x + PRIOR_STRENGTH * np.eye(len(prior))
        step = np.linalg.solve(hessian, gradient)
        while loss(weights - step) > loss(weights):
            step /= 2
        weights -= step
    return weights.tolist()
