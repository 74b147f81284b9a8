"""Which triplets a run got wrong, and what the validator changed."""

from collections import Counter, defaultdict
from typing import NamedTuple

from ..doc.triplets import Triplet, fact_key
from ..pipeline.metrics import Gold
from .runs import Run

UNRELATED = "(no relation)"
REVERSED = "(reversed)"


class Case(NamedTuple):
    triplet: Triplet
    truth: str
    """What the gold says of its pair."""

    @property
    def confidence(self) -> float:
        triplet = self.triplet
        return (triplet.score or 0.0) if triplet.validity is None else triplet.validity


def _truth(gold: Gold, triplet: Triplet) -> str:
    held = gold.by_pair.get(triplet.pair, [])
    return "; ".join(f"{t.head.text} → {t.label} → {t.tail.text}" for t in held) or UNRELATED


def confusion(run: Run) -> Counter[tuple[str, str]]:
    """Counts by (gold label, final label). The right label the wrong way round is REVERSED."""
    counts: Counter[tuple[str, str]] = Counter()
    for gold, doc in zip(run.golds, run.docs, strict=True):
        final, missed = gold.facts(run.output(doc)).values(), dict(gold.triplets)
        wrong = [t for t in final if missed.pop(fact_key(t, gold.symmetric), None) is None]
        counts.update((t.label, t.label) for t in final if gold.states(t))
        for triplet in wrong:
            held = gold.by_pair.get(triplet.pair, [])
            meant = next((t for t in held if missed.pop(fact_key(t, gold.symmetric), None)), None)
            if meant is None:
                counts[UNRELATED, triplet.label] += 1
            else:
                answer = REVERSED if meant.label == triplet.label else triplet.label
                counts[meant.label, answer] += 1
        counts.update((triplet.label, UNRELATED) for triplet in missed.values())
    return counts


def findings(run: Run) -> dict[str, list[Case]]:
    """The final errors, and the validator's changes by kind; the most confident first."""
    kinds: dict[str, list[Case]] = defaultdict(list)
    for gold, doc in zip(run.golds, run.docs, strict=True):
        before, after = gold.facts(run.predicted(doc)), gold.facts(run.output(doc))
        for key, triplet in (before | after).items():
            right = gold.states(triplet)
            finding = Case(triplet, _truth(gold, triplet))
            if key in after and not right:
                kinds["errors"].append(finding)
            if run.proposers and (key in before) != (key in after):
                change = "rejected" if key in before else "added"
                kinds[f"{change}_{'right' if right else 'wrong'}"].append(finding)
    for kind, found in kinds.items():
        found.sort(key=lambda f: f.confidence, reverse=not kind.startswith("rejected"))
    return kinds
