"""Each component's whole answer about a pair of mentions: runners-up and "no relation" too."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

from spacy.tokens import Doc, Span

from . import storage
from .triplets import PairKey, Triplet, pair_key

PROPOSAL, VERDICT = "proposal", storage.VERDICT


class Option(NamedTuple):
    label: str
    reversed: bool
    """True if it runs from the vote's `tail` to its `head`."""
    probability: float
    chosen: bool
    symmetric: bool = False
    """True if it states both directions at once."""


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

    def triplet(self, option: Option) -> Triplet:
        head, tail = (self.tail, self.head) if option.reversed else (self.head, self.tail)
        return Triplet(head, option.label, tail, option.probability, self.source)

    @property
    def chosen(self) -> list[Triplet]:
        return [self.triplet(option) for option in self.options if option.chosen]


def read_votes(doc: Doc) -> list[Vote]:
    return [
        Vote(**{**row, "options": tuple(Option(*option) for option in row["options"])})
        for row in storage.read(doc, "votes")
    ]


def votes_by_pair(doc: Doc, stage: str) -> dict[PairKey, list[Vote]]:
    grouped: dict[PairKey, list[Vote]] = {}
    for vote in read_votes(doc):
        if vote.stage == stage:
            grouped.setdefault(vote.pair, []).append(vote)
    return grouped


def replace_votes(doc: Doc, source: str, votes: Iterable[Vote]) -> None:
    """Put these votes in the place of all that `source` cast before."""
    rows = [row for row in storage.read(doc, "votes") if row["source"] != source]
    rows += [{**vars(vote), "options": [list(o) for o in vote.options]} for vote in votes]
    rows.sort(key=lambda row: (pair_key(row["head"], row["tail"]), row["source"]))
    storage.write(doc, "votes", rows)
