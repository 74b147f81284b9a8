"""The one record type that every reader yields."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from ..errors import RelvalError
from ..gold import UNTYPED

BROKEN = "broken"
NO_MENTION = "head or tail is missing"
NOT_VALID = "marked as not valid"

Place = tuple[int, int]


class BlankMentionError(RelvalError):
    """A mention of no words, as a slip of the mouse makes one."""


def attempt[T](read: Callable[..., T], *args: Any) -> T | RelvalError:
    """What `read` returns, or the fault that it finds."""
    try:
        return read(*args)
    except RelvalError as error:
        return error


@dataclass(frozen=True, order=True)
class Mention:
    """Code-point offsets into the record's text, end exclusive."""

    start: int
    end: int
    label: str = UNTYPED

    @property
    def place(self) -> Place:
        return self.start, self.end


End = Mention | RelvalError | None
"""A head or tail as a reader finds it: sound, broken or missing."""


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
    tokens: list[Place] | None = None
    """The corpus's own token offsets, if it has any."""
    sentence_starts: list[int] | None = None
    """Character offsets at which sentences start, if the corpus gives them."""
    id: str | None = None
    """Where a tool exports a document more than once."""
    denied: list[tuple[Mention, Mention]] = field(default_factory=list)
    """The pairs that have a negative label."""
    doubts: set[tuple[Place | None, Place | None]] = field(default_factory=set)
    """The head and tail of each relation that may hold, but can't be used. None is any mention."""
    skipped: Counter[str] = field(default_factory=Counter)
    """The relations that were left out of this record, counted by reason."""
    faults: list[tuple[str, str]] = field(default_factory=list)
    """The reason and place of each of those that the user may want to mend."""
    lost_mentions: list[tuple[str, str]] = field(default_factory=list)
    """The reason and place of each mention that was left out."""
    notes: Counter[str] = field(default_factory=Counter)
    """Whatever else was left out or changed, counted by kind."""
    left_out: str | None = None
    """Why the whole record is not to be used, if it isn't."""
    part: str | None = None
    """`train`, `dev` or `test`, if the file says."""

    @classmethod
    def broken(cls, error: RelvalError, text: str = "") -> Record:
        """Stands in for a record that can't be read. The error names its place."""
        return cls(str(error), text, left_out=BROKEN)

    def mark(self, mention: Mention | RelvalError, reason: str = BROKEN) -> Mention | None:
        """Add a mention, or count that it is lost: then any unmarked words may be a mention."""
        if isinstance(mention, Mention):
            self.mentions.append(mention)
            return mention
        self.lost_mentions.append((reason, str(mention)))
        self.all_mentions &= isinstance(mention, BlankMentionError)
        return None

    def relate(
        self, head: End, label: str | RelvalError | None, tail: End, where: str = ""
    ) -> None:
        """Add a relation, or count why it can't be used. `tidy` deals with a missing label."""
        if errors := [part for part in (head, tail, label) if isinstance(part, RelvalError)]:
            self.skip(BROKEN, str(errors[0]))
        elif isinstance(head, Mention) and isinstance(tail, Mention):
            self.relations.append(Relation(head, str(label or ""), tail, where))
            return
        else:
            self.skip(NO_MENTION, where)
        self.doubt(head, tail)

    def doubt(self, head: End = None, tail: End = None) -> None:
        """Keep the pairs that a lost relation may have joined from counting as unrelated."""
        one, other = (end.place if isinstance(end, Mention) else None for end in (head, tail))
        self.doubts |= {(one, None), (None, other)} if one == other else {(one, other)}

    def never_judged(self) -> None:
        self.doubt()
        self.notes["records that were not annotated for relations, and give no negatives"] += 1

    def skip(self, reason: str, where: str = "") -> None:
        """Count a relation that is left out, and keep its place for the report."""
        self.skipped[reason] += 1
        self.faults.append((reason, where or self.where))

    def leave_out(self, reason: str, relations: int) -> None:
        self.left_out = reason
        self.skipped[reason] += relations
