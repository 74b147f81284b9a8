"""From weighed claims to verdicts."""

from collections.abc import Hashable, Sequence
from dataclasses import replace

from ...doc.triplets import Triplet, TripletKey
from ...schema.labels import Schema
from ..metrics import statement
from .calibration import Calibration
from .claims import SAME_MENTION, WRONG_TYPES, Claim

OUTRANKED = "another relation between these mentions is likelier"
_UNREAD: dict[str | None, float] = {WRONG_TYPES: 0.0, SAME_MENTION: 0.0}
"""A claim rejected for any other reason has no validity: nothing is known of it."""


def decide(
    claims: Sequence[Claim],
    calibration: Calibration,
    threshold: float | None,
    schema: Schema,
) -> list[Triplet]:
    """One Doc's claims with their verdicts. Among rivals the likeliest is valid if it reaches
    `threshold`; with no threshold, unless "no relation" was answered too and is likelier still."""

    def stated(claim: Claim) -> TripletKey:
        label = schema[claim.triplet.label].label
        return statement(replace(claim.triplet, label=label), schema.symmetric)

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
        winner, bar = stated(claims[best]), threshold
        if bar is None:
            none = claims[best].none
            bar = (1 - sum(validities.values()) if none is None else none) * claims[best].contested
        for i, validity in validities.items():
            enough = validity >= bar
            wins = i == best or stated(claims[i]) == winner
            reason = OUTRANKED if enough and not wins else None
            verdicts[i] = replace(
                verdicts[i], validity=validity, valid=enough and wins, reason=reason
            )
    return verdicts
