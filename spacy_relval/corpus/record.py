"""The one record type that every reader yields."""

from collections import Counter
from dataclasses import dataclass, field
from typing import Any

from ..gold import UNTYPED

NO_LABEL = "no label"
NO_MENTION = "head or tail is missing"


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
    """The relations that were left out of this record, counted by reason."""
    notes: Counter[str] = field(default_factory=Counter)
    """Whatever else was left out or changed, counted by kind."""
    left_out: str | None = None
    """Why the whole record is not to be used, if it isn't."""
    part: str | None = None
    """`train`, `dev` or `test`, if the file says."""

    def relate(self, head: Mention | None, label: str | None, tail: Mention | None) -> None:
        """Add a relation, or count why there is none."""
        if head is None or tail is None:
            self.skipped[NO_MENTION] += 1
        elif not label:
            self.skipped[NO_LABEL] += 1
        else:
            self.relations.append(Relation(head, label, tail))

    def leave_out(self, reason: str, relations: int) -> "Record":
        self.left_out = reason
        self.skipped[reason] += relations
        return self
