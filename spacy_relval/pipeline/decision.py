"""From weighed claims to verdicts."""

from collections.abc import Collection, Hashable, Sequence
from dataclasses import replace

from ..metrics import statement
from ..triplets import PairKey, Triplet, offsets, pair_key
from ..votes import VERDICT, Option, Vote
from .calibration import Calibration
from .claims import SAME_MENTION, WRONG_TYPES, Claim

OUTRANKED = "another relation between these mentions is likelier"
_UNREAD: dict[str | None, float] = {WRONG_TYPES: 0.0, SAME_MENTION: 0.0}
"""A claim rejected for any other reason has no validity: nothing is known of it."""


def decide(
    claims: Sequence[Claim],
    calibration: Calibration,
    threshold: float | None,
    symmetric: Collection[str],
) -> list[Triplet]:
    """One Doc's claims with their verdicts. Among rivals the likeliest is valid if it reaches
    `threshold`; with no threshold, unless "no relation" was answered too and is likelier still."""
    verdicts = [
        replace(c.triplet, validity=_UNREAD.get(c.reason), valid=False, reason=c.reason)
        for c in claims
    ]
    contests: dict[Hashable, dict[int, float]] = {}
    for i, claim in enumerate(claims):
        if claim.reason is None:
            contests.setdefault(claim.rivals or i, {})[i] = calibration.validity(claim.signals)
    for validities in contests.values():
        best = max(validities, key=validities.__getitem__)
        winner, bar = statement(claims[best].triplet, symmetric), threshold
        if bar is None:
            none = claims[best].none
            bar = (1 - sum(validities.values()) if none is None else none) * claims[best].contested
        for i, validity in validities.items():
            enough = validity >= bar
            wins = statement(claims[i].triplet, symmetric) == winner
            reason = OUTRANKED if enough and not wins else None
            verdicts[i] = replace(
                verdicts[i], validity=validity, valid=enough and wins, reason=reason
            )
    return verdicts


def as_votes(verdicts: Sequence[Triplet], source: str) -> list[Vote]:
    by_pair: dict[PairKey, list[Triplet]] = {}
    for verdict in verdicts:
        by_pair.setdefault(pair_key(verdict.head, verdict.tail), []).append(verdict)
    votes = []
    for pair, triplets in by_pair.items():
        options = sorted(
            Option(t.label, offsets(t.head) != pair[0], t.validity or 0.0, bool(t.valid))
            for t in triplets
        )
        none = max(0.0, 1 - sum(option.probability for option in options))
        first, second = sorted((triplets[0].head, triplets[0].tail), key=offsets)
        votes.append(Vote(first, second, source, VERDICT, none, (*options,)))
    return votes
