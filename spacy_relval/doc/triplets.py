"""`Triplet`."""

from collections.abc import Collection
from dataclasses import dataclass, field, replace
from typing import Any

from spacy.tokens import Doc, Span

from ..errors import RelvalError
from . import storage

Offsets = tuple[int, int]
PairKey = tuple[Offsets, Offsets]
TripletKey = tuple[Offsets, str, Offsets]


def offsets(span: Span) -> Offsets:
    return span.start_char, span.end_char


def pair_key(one: Span, other: Span) -> PairKey:
    """The same key for a pair of mentions in either order."""
    first, second = sorted((offsets(one), offsets(other)))
    return first, second


@dataclass(frozen=True, eq=False)
class Triplet:
    """The claim that `head` stands in the relation `label` to `tail`.

    Two triplets are equal when their labels and their mentions' character offsets are.
    """

    head: Span
    label: str
    tail: Span
    score: float | None = None
    source: str | None = None
    validity: float | None = None
    valid: bool | None = None
    evidence: Span | None = field(default=None, repr=False)
    reason: str | None = field(default=None, repr=False)

    def __post_init__(self) -> None:
        for role, span in (("head", self.head), ("tail", self.tail)):
            if not isinstance(span, Span) or not len(span):
                raise RelvalError(
                    f"A triplet's {role} must be a Span of one token or more, such as doc[0:2], "
                    f"but is {span!r} ({type(span).__name__})"
                )
        if not isinstance(self.label, str) or not self.label:
            raise RelvalError(f"A triplet's label must be a non-empty string, not {self.label!r}")

    @property
    def key(self) -> TripletKey:
        return offsets(self.head), self.label, offsets(self.tail)

    @property
    def pair(self) -> PairKey:
        return pair_key(self.head, self.tail)

    @property
    def mentions(self) -> tuple[Span, Span]:
        """Head and tail in text order."""
        first, second = sorted((self.head, self.tail), key=offsets)
        return first, second

    def __eq__(self, other: object) -> bool:
        return self.key == other.key if isinstance(other, Triplet) else NotImplemented

    def __hash__(self) -> int:
        return hash(self.key)

    def reversed(self) -> Triplet:
        return replace(self, head=self.tail, tail=self.head)

    def to_json(self) -> dict[str, Any]:
        """The triplet as it stands in native JSONL."""
        row = {**as_row(self), "head": span_json(self.head), "tail": span_json(self.tail)}
        if self.evidence is not None:
            row["evidence"] = {"start": self.evidence.start_char, "end": self.evidence.end_char}
        if self.reason is None:
            del row["reason"]
        return row


def span_json(span: Span) -> dict[str, Any]:
    start, end = offsets(span)
    return {"text": span.text, "start": start, "end": end, "label": span.label_ or None}


def as_row(triplet: Triplet) -> dict[str, Any]:
    """The fields by name, with NumPy's and torch's scalars as Python's, which serialise."""
    row = dict(vars(triplet))
    for name, kind in (("score", float), ("validity", float), ("valid", bool), ("label", str)):
        if row[name] is not None:
            row[name] = kind(row[name])
    return row


def read_triplets(doc: Doc, table: str) -> list[Triplet]:
    return [Triplet(**row) for row in storage.read(doc, table)]


def fact_key(triplet: Triplet, symmetric: Collection[str] = ()) -> TripletKey:
    """A triplet's key, the same in both directions if its label is symmetric."""
    head, label, tail = triplet.key
    return (tail, label, head) if label in symmetric and tail < head else triplet.key
