"""The one record type that every reader yields."""

from collections import Counter
from dataclasses import dataclass, field
from typing import Any

from ..gold import UNTYPED


@dataclass(frozen=True, order=True)
class Mention:
    """Code-point offsets into the record's text, end exclusive."""

    start: int
    end: int
    label: str = UNTYPED


@dataclass(frozen=True)
class Relation:
    head: Mention
    label: str
    tail: Mention


@dataclass
class Record:
    """One annotated document."""

    where: str
    """File and record, as an error message names them."""
    text: str
    mentions: list[Mention] = field(default_factory=list)
    relations: list[Relation] = field(default_factory=list)
    negatives: list[tuple[Mention, Mention]] | None = None
    """(head, tail) pairs judged unrelated. None: so is every pair without a relation."""
    all_mentions: bool = True
    """Whether every mention in the text is marked, so that `ner` can learn from it."""
    tokens: list[tuple[int, int]] | None = None
    """The corpus's own token offsets, if it has any."""
    sentence_starts: list[int] | None = None
    """Character offsets at which sentences start, if the corpus gives them."""
    id: str | None = None
    meta: dict[str, Any] = field(default_factory=dict)
    skipped: Counter[str] = field(default_factory=Counter)
    """What the reader left out of this record, counted by reason."""
