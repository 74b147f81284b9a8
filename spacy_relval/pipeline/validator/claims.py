"""What the validator weighs, proposals and the classifiers' runners-up, and its judges' answers."""

import math
from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from spacy.tokens import Doc, Span

from ...doc.sentences import Sentences
from ...doc.triplets import PairKey, Triplet
from ...doc.votes import Vote, mean_probabilities

PROPOSER, ENTAILMENT = "proposer", "entailment"
WRONG_TYPES = "the label doesn't join mentions of these types"
SAME_MENTION = "head and tail are the same mention"
TOO_FAR = "head and tail are too far apart to read together"


@dataclass(frozen=True)
class Claim:
    triplet: Triplet
    context: Span
    proposed: bool
    """Whether it is on the Doc, unlike a runner-up or the validator's own idea."""
    signals: Mapping[str, float] = field(default_factory=dict)
    """The log-odds that the classifiers gave it, if any voted."""
    certainty: float = 0.0
    """The probability of their likeliest answer for its pair."""
    contested: bool = True
    """Whether "no relation" is among the answers given for its pair."""
    unanimous: bool = False
    """Whether several classifiers all gave its pair the same answer."""

    @property
    def pair(self) -> PairKey:
        return self.triplet.pair


@dataclass(frozen=True)
class Score:
    """A judge's answer to a claim."""

    rivals: Hashable = None
    """Of the claims that share this value, one at most is valid. None: it has no rival."""
    reason: str | None = None
    """Why it is rejected whatever the signals."""
    signals: Mapping[str, float] = field(default_factory=dict)
    """The log-odds that it holds, by who says so; none if it was not read."""
    none: float | None = None
    """The probability of "no relation" put into words, where that was read."""


def log_odds(probability: float) -> float:
    probability = min(max(probability, 1e-6), 1 - 1e-6)
    return math.log(probability / (1 - probability))


def sigmoid(value: float) -> float:
    return 0.5 * (1 + math.tanh(value / 2))


def gather_claims(
    doc: Doc,
    votes: Mapping[PairKey, Sequence[Vote]],
    own: Iterable[Triplet],
    validator: str,
    runners_up: bool,
) -> list[Claim]:
    """One claim for each distinct triplet on the Doc, in its classifiers' votes, and in `own`."""
    proposed = {t.key: t for t in doc._.triplets if t.source != validator}
    found: dict[Triplet, dict[str, Any]] = {}
    for cast in votes.values():
        means, certainty = mean_probabilities(cast)
        answers = {frozenset(vote.chosen) for vote in cast}
        for triplet, mean in means.items():
            if runners_up or triplet.key in proposed:
                found[replace(triplet, score=mean)] = {
                    "signals": {PROPOSER: log_odds(mean)},
                    "certainty": certainty,
                    "contested": frozenset() in answers,
                    "unanimous": len(answers) == 1 < len(cast),
                }
    for triplet in (*proposed.values(), *(replace(each, source=validator) for each in own)):
        found.setdefault(triplet, {})
    if not found:
        return []
    sentences = Sentences(doc, [span for t in found for span in (t.head, t.tail)])
    return [
        Claim(t, sentences.around(t.head, t.tail, in_layout=True), t.key in proposed, **voted)
        for t, voted in found.items()
    ]
