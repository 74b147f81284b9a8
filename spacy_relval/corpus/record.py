"""The one record type that every reader yields."""

from collections import Counter
from dataclasses import dataclass, field
from typing import Any

from ..gold import UNTYPED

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
    where: str = field(default="", compare=False)
    """Its place, if it has a line of its own."""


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
    faults: list[tuple[str, str]] = field(default_factory=list)
    """The reason and place of each of those that the user may want to mend."""
    notes: Counter[str] = field(default_factory=Counter)
    """Whatever else was left out or changed, counted by kind."""
    left_out: str | None = None
    """Why the whole record is not to be used, if it isn't."""
    part: str | None = None
    """`train`, `dev` or `test`, if the file says."""

    def relate(
        self, head: Mention | None, label: str | None, tail: Mention | None, where: str = ""
    ) -> None:
        """Add a relation, or count that it lacks an end. `tidy` deals with a missing label."""
        if head is None or tail is None:
            self.skip(NO_MENTION, where)
        else:
            self.relations.append(Relation(head, label or "", tail, where))

    def skip(self, reason: str, where: str = "") -> None:
        """Count a relation that is left out, and keep its place for the report."""
        self.skipped[reason] += 1
        self.faults.append((reason, where or self.where))

    def leave_out(self, reason: str, relations: int) -> None:
        self.left_out = reason
        self.skipped[reason] += relations
