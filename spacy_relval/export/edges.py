"""A graph's edge, and the evidence for it."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from .merging import Node


@dataclass(frozen=True)
class Evidence:
    """One place that states an edge. All offsets count code points in the document."""

    document: str
    """The record's id, or else its place in the file."""
    file: str | None
    head: tuple[int, int]
    tail: tuple[int, int]
    sentence: str
    sentence_start: int
    validity: float | None
    score: float | None


@dataclass(frozen=True)
class Edge:
    head: Node
    label: str
    tail: Node
    evidence: tuple[Evidence, ...] = field(repr=False)
    """The most valid first."""

    @property
    def count(self) -> int:
        return len(self.evidence)

    @property
    def documents(self) -> int:
        return len({(each.file, each.document) for each in self.evidence})

    @property
    def validity(self) -> float | None:
        """That of the best evidence; None if no validator ran."""
        return self.evidence[0].validity

    def rank(self) -> tuple[float | str, ...]:
        """Sorts the best supported edge first, whatever the order of the input."""
        numbers = -self.count, -self.documents, -(self.validity or 0)
        return *numbers, -(self.evidence[0].score or 0), self.head.id, self.label, self.tail.id


def nodes_of(edges: Iterable[Edge]) -> list[Node]:
    return list({node.id: node for edge in edges for node in (edge.head, edge.tail)}.values())
