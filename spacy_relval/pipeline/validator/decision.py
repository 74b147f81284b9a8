"""From scored claims to verdicts."""

from collections.abc import Hashable, Sequence
from dataclasses import replace

from ...doc.triplets import Triplet, TripletKey, fact_key
from ...schema.labels import Schema
from .calibration import Calibration
from .claims import SAME_MENTION, WRONG_TYPES, Claim, Score

OUTRANKED = "another relation between these mentions is likelier"
_UNREAD: dict[str | None, float] = {WRONG_TYPES: 0.0, SAME_MENTION: 0.0}
"""A claim rejected for any other reason has no validity: nothing is known of it."""


def decide(
    scored: Sequence[tuple[Claim, Score]],
    calibration: Calibration,
    threshold: float | None,
    schema: Schema,
) -> list[Triplet]:
    """One Doc's claims with their verdicts. Among rivals the likeliest is valid if it reaches
    `threshold`; with no threshold, unless "no relation" was answered too and is likelier still."""

    def fact(i: int) -> TripletKey:
        triplet = scored[i][0].triplet
        return fact_key(replace(triplet, label=schema[triplet.label].label), schema.symmetric)

    verdicts: dict[int, tuple[float | None, bool, str | None]] = {}
    contests: dict[Hashable, dict[int, float]] = {}
    for i, (claim, score) in enumerate(scored):
        if score.reason:
            verdicts[i] = _UNREAD.get(score.reason), False, score.reason
        else:
            signals = {**claim.signals, **score.signals}
            contests.setdefault(score.rivals or i, {})[i] = calibration.validity(signals)
    for validities in contests.values():
        best, bar = max(validities, key=validities.__getitem__), threshold
        if bar is None:
            claim, score = scored[best]
            none = 1 - sum(validities.values()) if score.none is None else score.none
            bar = none * claim.contested
        for i, validity in validities.items():
            enough, wins = validity >= bar, i == best or fact(i) == fact(best)
            verdicts[i] = validity, enough and wins, OUTRANKED if enough and not wins else None
    return [
        replace(
            claim.triplet, evidence=claim.context, validity=validity, valid=valid, reason=reason
        )
        for i, (claim, _) in enumerate(scored)
        for validity, valid, reason in [verdicts[i]]
    ]
