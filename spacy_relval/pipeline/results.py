"""Writing a component's results onto a Doc, in the place of those from its last run."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

from spacy.tokens import Doc

from ..triplets import Triplet, TripletKey, read_triplets, write_triplets
from ..votes import Vote, replace_votes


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
    verdicts: Mapping[TripletKey, Triplet],
    votes: Iterable[Vote] = (),
    symmetric: Iterable[str] = (),
) -> None:
    """Judge the Doc's triplets. A valid verdict that nobody proposed becomes `source`'s triplet.

    `validated_triplets` holds a statement with a `symmetric` label in one direction only.
    """
    triplets = [t for t in read_triplets(doc, "triplets") if t.source != source]
    proposed = {triplet.key for triplet in triplets}
    triplets = [with_verdict(t, verdicts[t.key]) if t.key in verdicts else t for t in triplets]
    triplets += [
        replace(verdict, source=source)
        for key, verdict in verdicts.items()
        if verdict.valid and key not in proposed
    ]
    symmetric = set(symmetric)
    validated: dict[TripletKey, Triplet] = {}
    for triplet in triplets:
        repeat = triplet.label in symmetric and triplet.key[::-1] in validated
        if triplet.valid and not repeat:
            validated.setdefault(triplet.key, triplet)
    write_triplets(doc, "triplets", triplets)
    write_triplets(doc, "validated", validated.values())
    replace_votes(doc, source, votes)


def with_verdict(triplet: Triplet, judged: Triplet) -> Triplet:
    return replace(
        triplet,
        validity=judged.validity,
        valid=judged.valid,
        evidence=judged.evidence,
        reason=judged.reason,
    )
