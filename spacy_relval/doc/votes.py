"""Each component's whole answer about a pair of mentions: runners-up and "no relation" too."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from more_itertools import map_reduce
from spacy.tokens import Doc, Span

from . import storage
from .triplets import PairKey, Triplet, pair_key

PROPOSAL, VERDICT = "proposal", "verdict"
RUNNER_UP = 0.02
"""An answer with at least this probability is kept for the validator to weigh."""


class Option(NamedTuple):
    label: str
    reversed: bool
    """True if it runs from the vote's `tail` to its `head`."""
    probability: float
    chosen: bool
    symmetric: bool = False
    """True if it states both directions at once."""

    def between(self, first: Span, second: Span, *more: Any) -> Triplet:
        head, tail = (second, first) if self.reversed else (first, second)
        return Triplet(head, self.label, tail, *more)


@dataclass(frozen=True)
class Vote:
    head: Span
    """The mention that comes first in the text."""
    tail: Span
    source: str
    stage: str
    """PROPOSAL from a classifier, VERDICT from a validator or a voter."""
    none: float
    """The probability that the pair has no relation."""
    options: tuple[Option, ...]

    @property
    def pair(self) -> PairKey:
        return pair_key(self.head, self.tail)

    def to_row(self) -> storage.Row:
        return {**vars(self), "options": [list(option) for option in self.options]}

    def triplet(self, option: Option) -> Triplet:
        return option.between(self.head, self.tail, option.probability, self.source)

    @property
    def chosen(self) -> list[Triplet]:
        return [self.triplet(option) for option in self.options if option.chosen]


def read_votes(doc: Doc) -> list[Vote]:
    return [
        Vote(**{**row, "options": tuple(Option(*option) for option in row["options"])})
        for row in storage.read(doc, "votes")
    ]


def votes_by_pair(doc: Doc, stage: str) -> dict[PairKey, list[Vote]]:
    return map_reduce((vote for vote in read_votes(doc) if vote.stage == stage), lambda v: v.pair)


def mean_probabilities(votes: Sequence[Vote]) -> tuple[dict[Triplet, float], float]:
    """Of each triplet that any of one pair's votes has, and of the likeliest answer, which may be
    "no relation"."""
    means: dict[Triplet, float] = {}
    for vote in votes:
        for option in vote.options:
            triplet = vote.triplet(option)
            means[triplet] = means.get(triplet, 0.0) + option.probability / len(votes)
    return means, max([sum(vote.none for vote in votes) / len(votes), *means.values()])
