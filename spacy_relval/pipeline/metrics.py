"""Counting right and wrong triplets."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from functools import cached_property
from statistics import fmean
from typing import Any

import numpy as np
from more_itertools import map_reduce
from spacy.scorer import PRFScore
from spacy.tokens import Doc

from ..doc.triplets import PairKey, Triplet, TripletKey, fact_key, offsets
from ..gold import judged_pairs


class Gold:
    """What an annotated Doc says about any triplet in its text."""

    def __init__(self, doc: Doc, symmetric: Collection[str] = ()) -> None:
        self.symmetric = symmetric
        self.triplets = {fact_key(t, symmetric): t for t in doc._.triplets}
        self.judged = judged_pairs(doc)

    @cached_property
    def by_pair(self) -> dict[PairKey, list[Triplet]]:
        return map_reduce(self.triplets.values(), lambda triplet: triplet.pair)

    def judges(self, triplet: Triplet) -> bool:
        head, label, tail = triplet.key
        return (
            self.judged is None
            or (head, tail) in self.judged
            or (label in self.symmetric and (tail, head) in self.judged)
        )

    def states(self, triplet: Triplet, strict: bool = False) -> bool:
        """`strict` also asks for the right mention types."""
        gold = self.triplets.get(fact_key(triplet, self.symmetric))
        return gold is not None and (not strict or _types(gold) == _types(triplet))

    def facts(self, triplets: Iterable[Triplet]) -> dict[TripletKey, Triplet]:
        """Each fact once, less those about pairs that nobody judged."""
        return {fact_key(t, self.symmetric): t for t in triplets if self.judges(t)}


def _types(triplet: Triplet) -> dict[tuple[int, int], str]:
    return {offsets(span): span.label_ for span in (triplet.head, triplet.tail)}


def score_triplets(
    documents: Iterable[tuple[Gold, Iterable[Triplet]]], strict: bool = False
) -> dict[str, Any]:
    """Precision, recall and F1 per label, micro-averaged and macro-averaged.

    "No relation" is no label and a reversed triplet is a wrong one, so `macro` is SemEval's
    official score and `micro` is TACRED's. Like SemEval's scorer, `macro` averages over the
    labels in the gold data.
    """
    counts: dict[str, PRFScore] = defaultdict(PRFScore)
    for gold, triplets in documents:
        for triplet in gold.triplets.values():
            counts[triplet.label].fn += 1
        for triplet in gold.facts(triplets).values():
            if gold.states(triplet, strict):
                counts[triplet.label].tp += 1
                counts[triplet.label].fn -= 1
            else:
                counts[triplet.label].fp += 1
    per_label = {label: _prf(counts[label]) for label in sorted(counts)}
    in_gold = [row for row in per_label.values() if row["gold"]]
    return {
        "micro": _prf(sum(counts.values(), PRFScore())),
        "macro": {key: fmean([row[key] for row in in_gold] or [0.0]) for key in "prf"},
        "per_label": per_label,
    }


def _prf(count: PRFScore) -> dict[str, Any]:
    predicted, gold = count.tp + count.fp, count.tp + count.fn
    return {
        "p": count.tp / predicted if predicted else 0.0,
        "r": count.tp / gold if gold else 0.0,
        "f": 2 * count.tp / (predicted + gold) if count.tp else 0.0,
        "correct": count.tp,
        "predicted": predicted,
        "gold": gold,
    }


def reliability(outcomes: Sequence[tuple[float, bool]], bins: int = 10) -> dict[str, Any]:
    """The expected calibration error of (probability, was right) in bins of equal count."""
    ranked = np.array(sorted(outcomes, key=lambda outcome: outcome[0]), dtype=float)
    rows = [
        {"validity": float(part[:, 0].mean()), "correct": float(part[:, 1].mean()), "n": len(part)}
        for part in np.array_split(ranked, bins)
        if len(part)
    ]
    gaps = sum(row["n"] * abs(row["validity"] - row["correct"]) for row in rows)
    return {"error": gaps / len(ranked) if rows else None, "bins": rows}
