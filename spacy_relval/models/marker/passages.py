"""What a network is asked: text, mentions by character offsets, and pairs of them."""

from dataclasses import dataclass, field
from typing import NamedTuple


class Marked(NamedTuple):
    start: int
    end: int
    type: int
    """0 where the type is unknown."""


class Hypothesis(NamedTuple):
    text: str
    backward: bool = False
    """Whether it is about the direction from the pair's second mention to its first."""
    true: bool = False


@dataclass
class Query:
    first: Marked
    second: Marked
    directions: tuple[bool, ...] = (False, True)
    """The directions worth reading, as `Hypothesis.backward` names them."""
    hypotheses: list[Hypothesis] = field(default_factory=list)


@dataclass
class Passage:
    text: str
    mentions: list[Marked]
    """All that are marked when the passage is read in one pass; the queries' are among them."""
    queries: list[Query]
