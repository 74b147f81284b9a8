"""A text with its triplets as plain offsets: what pages and graphs are made from."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace


@dataclass(frozen=True)
class Phrase:
    """A mention, or with `span` None a head or tail that is not in the text."""

    text: str
    span: tuple[int, int] | None
    type: str | None = None


@dataclass(frozen=True)
class PlainTriplet:
    """A triplet, with all the sources that proposed it."""

    head: Phrase
    label: str
    tail: Phrase
    score: float | None = None
    sources: tuple[str, ...] = ()
    validity: float | None = None
    valid: bool | None = None
    evidence: tuple[int, int] | None = None
    reason: str | None = None

    @property
    def in_text(self) -> bool:
        return self.head.span is not None and self.tail.span is not None


@dataclass
class Document:
    name: str
    where: str
    """File and record, as an error message names them."""
    text: str
    mentions: list[Phrase]
    claims: list[PlainTriplet]
    file: str | None = None
    sentence_starts: list[int] | None = field(default=None, repr=False)
    lang: str = "en"


def unique_claims(claims: Iterable[PlainTriplet]) -> list[PlainTriplet]:
    """One claim for a triplet that several sources proposed. The most favourable verdict wins."""
    groups: dict[object, list[PlainTriplet]] = {}
    for claim in claims:
        key = claim.head.span or claim.head.text, claim.label, claim.tail.span or claim.tail.text
        groups.setdefault(key, []).append(claim)
    return [
        replace(
            max(group, key=lambda c: (c.valid is True, c.valid is False, c.validity or 0)),
            score=max((c.score for c in group if c.score is not None), default=None),
            sources=tuple(dict.fromkeys(source for c in group for source in c.sources)),
        )
        for group in groups.values()
    ]
