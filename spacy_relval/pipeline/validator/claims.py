"""The triplets that the validator weighs: proposals, and the classifiers' runners-up."""

import math
from collections.abc import Hashable, Iterable
from dataclasses import dataclass, field, replace

from spacy.tokens import Doc, Span

from ...doc.sentences import Sentences
from ...doc.triplets import PairKey, Triplet, TripletKey, offsets, pair_key
from ...doc.votes import PROPOSAL, Vote, read_votes

PROPOSER, ENTAILMENT = "proposer", "entailment"
WRONG_TYPES = "the label doesn't join mentions of these types"
SAME_MENTION = "head and tail are the same mention"
TOO_FAR = "head and tail are too far apart to read together"


@dataclass
class Claim:
    triplet: Triplet
    signals: dict[str, float] = field(default_factory=dict)
    """The log-odds that it holds, by who says so."""
    certainty: float = 0.0
    """The probability of the classifiers' likeliest answer for its pair."""
    proposed: bool = False
    """Whether it is on the Doc, unlike a runner-up or the validator's own idea."""
    contested: bool = True
    """Whether "no relation" is among the answers given for its pair."""
    unanimous: bool = False
    """Whether several classifiers all gave its pair the same answer."""
    none: float | None = None
    """The validator's probability for "no relation" put into words, where it reads that."""
    types: tuple[str | None, ...] = (None, None)
    """Of its mentions in text order, in a trained validator's names."""
    rivals: Hashable = None
    """Of the claims that share this value, one at most is valid. None: it has no rival."""
    reason: str | None = None
    """Why it is rejected unread."""

    @property
    def pair(self) -> PairKey:
        return pair_key(self.triplet.head, self.triplet.tail)

    @property
    def context(self) -> Span:
        assert self.triplet.evidence is not None
        return self.triplet.evidence

    @property
    def mentions(self) -> tuple[Span, Span]:
        """Head and tail in text order."""
        first, second = sorted((self.triplet.head, self.triplet.tail), key=offsets)
        return first, second


def log_odds(probability: float) -> float:
    probability = min(max(probability, 1e-6), 1 - 1e-6)
    return math.log(probability / (1 - probability))


def sigmoid(value: float) -> float:
    return 0.5 * (1 + math.tanh(value / 2))


def gather_claims(
    doc: Doc, validator: str, runners_up: bool, own: Iterable[Triplet] = ()
) -> list[Claim]:
    """One claim for each distinct triplet on the Doc, among its votes, and in `own`."""
    by_pair: dict[PairKey, list[Vote]] = {}
    for vote in read_votes(doc):
        if vote.stage == PROPOSAL:
            by_pair.setdefault(vote.pair, []).append(vote)

    proposed = {t.key: t for t in doc._.triplets if t.source != validator}
    claims: dict[TripletKey, Claim] = {}
    for pair_votes in by_pair.values():
        for claim in _voted(pair_votes):
            if runners_up or claim.triplet.key in proposed:
                claims[claim.triplet.key] = claim
    for triplet in (*proposed.values(), *(replace(each, source=validator) for each in own)):
        claims.setdefault(triplet.key, Claim(triplet))
    if not claims:
        return []

    spans = [span for claim in claims.values() for span in claim.mentions]
    sentences = Sentences(doc, spans)
    for claim in claims.values():
        evidence = sentences.around(*claim.mentions, in_layout=True)
        claim.triplet = replace(claim.triplet, evidence=evidence)
        claim.proposed = claim.triplet.key in proposed
        if claim.pair[0] == claim.pair[1]:
            claim.reason = SAME_MENTION
    return list(claims.values())


def _voted(votes: list[Vote]) -> list[Claim]:
    """The options that any classifier gave one pair, with their mean probabilities."""
    means: dict[Triplet, float] = {}
    for vote in votes:
        for option in vote.options:
            triplet = vote.triplet(option)
            means[triplet] = means.get(triplet, 0.0) + option.probability / len(votes)
    certainty = max([sum(vote.none for vote in votes) / len(votes), *means.values()])
    answers = {frozenset(vote.chosen) for vote in votes}
    contested, unanimous = frozenset() in answers, len(answers) == 1 < len(votes)
    return [
        Claim(
            replace(triplet, score=mean),
            {PROPOSER: log_odds(mean)},
            certainty,
            contested=contested,
            unanimous=unanimous,
        )
        for triplet, mean in means.items()
    ]
