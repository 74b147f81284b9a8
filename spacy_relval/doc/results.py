"""Changing a Doc's results. A component's take the place of those from its last run."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace

from more_itertools import map_reduce
from spacy.tokens import Doc

from . import storage
from .triplets import (
    Triplet,
    TripletKey,
    as_row,
    fact_key,
    offsets,
    read_triplets,
)
from .votes import VERDICT, Option, Vote, read_votes

REJECTED_BEFORE = "an earlier check rejected it"


def _write(
    doc: Doc,
    before: Iterable[Triplet],
    triplets: Sequence[Triplet],
    votes: Iterable[Vote],
    validated: Iterable[Triplet] | None = None,
) -> None:
    """Unless `validated` is given, that list only loses the triplets that are gone."""
    if validated is None:
        gone = set(before) - set(triplets)
        validated = [t for t in read_triplets(doc, "validated") if t not in gone]
    storage.write(
        doc,
        triplets=map(as_row, triplets),
        validated=map(as_row, validated),
        votes=map(Vote.to_row, sorted(votes, key=lambda vote: (vote.pair, vote.source))),
    )


def set_triplets(doc: Doc, triplets: Iterable[Triplet]) -> None:
    """The user's own list. What they took away must not come back as a runner-up."""
    new, before = {(t.key, t.source): t for t in triplets}, read_triplets(doc, "triplets")
    sources = {source for _, source in new}
    edited = {(t.pair, t.source) for t in before if (t.key, t.source) not in new}
    judged = {t.pair for t in new.values() if t.valid is not None}

    def stays(vote: Vote) -> bool:
        if vote.stage == VERDICT:
            return vote.pair in judged
        return vote.source in sources and (vote.pair, vote.source) not in edited

    _write(doc, before, list(new.values()), filter(stays, read_votes(doc)))


def set_proposals(doc: Doc, source: str, votes: Sequence[Vote]) -> None:
    """A proposal that was there already keeps its place and its verdict."""
    new = {triplet.key: triplet for vote in votes for triplet in vote.chosen}
    before, triplets = read_triplets(doc, "triplets"), []
    for old in before:
        if old.source != source:
            triplets.append(old)
        elif old.key in new:
            triplets.append(with_verdict(new.pop(old.key), old))
    others = [vote for vote in read_votes(doc) if vote.source != source]
    _write(doc, before, [*triplets, *new.values()], [*others, *votes])


def set_verdicts(
    doc: Doc,
    source: str,
    verdicts: Sequence[Triplet],
    symmetric: Collection[str] = (),
    *,
    is_final: bool = False,
) -> None:
    """Judge the Doc's triplets. A verdict that nobody proposed becomes `source`'s triplet if it is
    valid, or if `source` made it up. The other checks that the Doc has been through must agree,
    unless `is_final`; the votes keep `source`'s own opinion.

    `validated_triplets` holds a fact with a `symmetric` label in one direction only.
    """
    votes = read_votes(doc)
    earlier = _Opinions(votes, symmetric)
    others = [] if is_final else [name for name in earlier.sources if name != source]
    own = {verdict.key: verdict for verdict in verdicts}
    triplets = []
    for triplet in read_triplets(doc, "triplets"):
        if triplet.source == source:
            continue
        if triplet.key in own:
            verdict = earlier.weighed(own[triplet.key], others, is_new=False)
            if triplet.reason == REJECTED_BEFORE or earlier.is_unexplained(triplet):
                verdict = lowered(verdict, triplet.validity, False, REJECTED_BEFORE)
            triplet = with_verdict(triplet, verdict)
        triplets.append(triplet)
    proposed = {triplet.key for triplet in triplets}
    for key, verdict in own.items():
        if key not in proposed:
            verdict = earlier.weighed(verdict, others, is_new=True)
            if verdict.valid or verdict.source == source:
                triplets.append(replace(verdict, source=source))
    validated: dict[TripletKey, Triplet] = {}
    for triplet in triplets:
        if triplet.valid:
            validated.setdefault(fact_key(triplet, symmetric), triplet)
    votes = [vote for vote in votes if vote.source != source]
    votes += _as_votes(doc, verdicts, source, symmetric)
    _write(doc, (), triplets, votes, validated.values())


def lowered(verdict: Triplet, validity: float | None, valid: bool, reason: str | None) -> Triplet:
    """With another check's say: the lower validity holds, and so does a rejection."""
    if validity is not None and verdict.validity is not None:
        verdict = replace(verdict, validity=min(verdict.validity, validity))
    return replace(verdict, valid=False, reason=reason) if verdict.valid and not valid else verdict


class _Opinions:
    """What the checks that have run on a Doc said of each fact."""

    def __init__(self, votes: Iterable[Vote], symmetric: Collection[str]) -> None:
        self.symmetric = symmetric
        self.sources: dict[str, dict[TripletKey, Option]] = {}
        for vote in votes:
            if vote.stage == VERDICT:
                said = self.sources.setdefault(vote.source, {})
                for option in sorted(vote.options, key=lambda option: not option.chosen):
                    said.setdefault(fact_key(vote.triplet(option), symmetric), option)

    def weighed(self, verdict: Triplet, sources: Iterable[str], is_new: bool) -> Triplet:
        """A check has no say on a proposal that came after it, but no later check may add one."""
        for name in sources:
            if option := self.sources[name].get(fact_key(verdict, self.symmetric)):
                verdict = lowered(verdict, option.probability, option.chosen, f"{name} rejected it")
            elif is_new:
                verdict = lowered(verdict, None, False, f"{name} ran before it was proposed")
        return verdict

    def is_unexplained(self, triplet: Triplet) -> bool:
        """Whether it came onto the Doc already rejected."""
        key = fact_key(triplet, self.symmetric)
        return triplet.valid is False and not any(key in said for said in self.sources.values())


def _as_votes(
    doc: Doc, verdicts: Sequence[Triplet], source: str, symmetric: Collection[str]
) -> list[Vote]:
    if not verdicts:  # a vote on no pair shows that the check has run
        return [Vote(doc[:1], doc[:1], source, VERDICT, 1.0, ())] * bool(len(doc))
    votes = []
    for pair, triplets in map_reduce(verdicts, lambda verdict: verdict.pair).items():
        options = sorted(
            Option(
                t.label,
                offsets(t.head) != pair[0],
                t.validity or 0.0,
                bool(t.valid),
                t.label in symmetric,
            )
            for t in triplets
        )
        none = max(0.0, 1 - sum(option.probability for option in options))
        first, second = triplets[0].mentions
        votes.append(Vote(first, second, source, VERDICT, none, (*options,)))
    return votes


def with_verdict(triplet: Triplet, judged: Triplet) -> Triplet:
    return replace(
        triplet,
        validity=judged.validity,
        valid=judged.valid,
        evidence=judged.evidence,
        reason=judged.reason,
    )
