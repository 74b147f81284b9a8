"""A text with its triplets as plain offsets: what pages and graphs are made from."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from functools import cached_property

from more_itertools import map_reduce

from ..doc.splitter import sentence_starts

MARGIN = 300
"""How much of an endless sentence is quoted on either side of the mentions."""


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

    @cached_property
    def edges(self) -> list[int]:
        """Of its own sentences if it has any, or else of the splitter's."""
        starts = self.sentence_starts or sentence_starts(self.text, self.lang)
        return sorted({0, *starts, len(self.text)})

    def opens(self, place: int) -> bool:
        """Whether no word stands between the start of the sentence and this place."""
        start = self.edges[bisect_right(self.edges, place) - 1]
        return place - start < MARGIN and not any(map(str.isalpha, self.text[start:place]))

    def around(self, start: int, end: int) -> tuple[int, int]:
        """The offsets of the sentences that hold this stretch, less white space at their ends."""
        first = max(self.edges[bisect_right(self.edges, start) - 1], start - MARGIN)
        last = min(self.edges[bisect_left(self.edges, end)], end + MARGIN)
        before, after = self.text[first:start], self.text[end:last]
        return start - len(before.lstrip()), end + len(after.rstrip())


def unique_claims(claims: Iterable[PlainTriplet]) -> list[PlainTriplet]:
    """One claim for a triplet that several sources proposed. The most favourable verdict wins."""
    groups = map_reduce(claims, lambda c: (c.head.span or c.head, c.label, c.tail.span or c.tail))
    return [
        replace(
            max(group, key=lambda c: (c.valid is True, c.valid is False, c.validity or 0)),
            score=max((c.score for c in group if c.score is not None), default=None),
            sources=tuple(dict.fromkeys(source for c in group for source in c.sources)),
        )
        for group in groups.values()
    ]
