"""Writing a component's results onto a Doc, in the place of those from its last run."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace

from spacy.tokens import Doc

from ..pipeline.metrics import statement
from .triplets import PairKey, Triplet, TripletKey, offsets, pair_key, read_triplets, write_triplets
from .votes import VERDICT, Option, Vote, read_votes, replace_votes

REJECTED_BEFORE = "an earlier check rejected it"


def set_proposals(doc: Doc, source: str, votes: Sequence[Vote]) -> None:
    """A proposal that was there already keeps its place and its verdict."""
    new = {triplet.key: triplet for vote in votes for triplet in vote.chosen}
    before, triplets = read_triplets(doc, "triplets"), []
    for old in before:
        if old.source != source:
            triplets.append(old)
        elif old.key in new:
            triplets.append(with_verdict(new.pop(old.key), old))
    triplets += new.values()
    withdrawn = set(before) - set(triplets)
    write_triplets(doc, "triplets", triplets)
    write_triplets(doc, "validated", [t for t in doc._.validated_triplets if t not in withdrawn])
    replace_votes(doc, source, votes)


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

    `validated_triplets` holds a statement with a `symmetric` label in one direction only.
    """
    earlier = _Opinions(read_votes(doc), symmetric)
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
            validated.setdefault(statement(triplet, symmetric), triplet)
    write_triplets(doc, "triplets", triplets)
    write_triplets(doc, "validated", validated.values())
    replace_votes(doc, source, _as_votes(doc, verdicts, source, symmetric))


def lowered(verdict: Triplet, validity: float | None, valid: bool, reason: str | None) -> Triplet:
    """With another check's say: the lower validity holds, and so does a rejection."""
    if validity is not None and verdict.validity is not None:
        verdict = replace(verdict, validity=min(verdict.validity, validity))
    return replace(verdict, valid=False, reason=reason) if verdict.valid and not valid else verdict


class _Opinions:
    """What the checks that have run on a Doc said of each statement."""

    def __init__(self, votes: Iterable[Vote], symmetric: Collection[str]) -> None:
        self.symmetric = symmetric
        self.sources: dict[str, dict[TripletKey, Option]] = {}
        for vote in votes:
            if vote.stage == VERDICT:
                said = self.sources.setdefault(vote.source, {})
                for option in sorted(vote.options, key=lambda option: not option.chosen):
                    said.setdefault(statement(vote.triplet(option), symmetric), option)

    def weighed(self, verdict: Triplet, sources: Iterable[str], is_new: bool) -> Triplet:
        """A check has no say on a proposal that came after it, but no later check may add one."""
        for name in sources:
            if option := self.sources[name].get(statement(verdict, self.symmetric)):
                verdict = lowered(verdict, option.probability, option.chosen, f"{name} rejected it")
            elif is_new:
                verdict = lowered(verdict, None, False, f"{name} ran before it was proposed")
        return verdict

    def is_unexplained(self, triplet: Triplet) -> bool:
        """Whether it came onto the Doc already rejected."""
        key = statement(triplet, self.symmetric)
        return triplet.valid is False and not any(key in said for said in self.sources.values())


def _as_votes(
    doc: Doc, verdicts: Sequence[Triplet], source: str, symmetric: Collection[str]
) -> list[Vote]:
    if not verdicts:  # a vote on no pair shows that the check has run
        return [Vote(doc[:1], doc[:1], source, VERDICT, 1.0, ())] * bool(len(doc))
    by_pair: dict[PairKey, list[Triplet]] = {}
    for verdict in verdicts:
        by_pair.setdefault(pair_key(verdict.head, verdict.tail), []).append(verdict)
    votes = []
    for pair, triplets in by_pair.items():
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
        first, second = sorted((triplets[0].head, triplets[0].tail), key=offsets)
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
