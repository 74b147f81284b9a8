"""Annotation tools don't agree on what a character is. This finds how a record counts them.

Browsers count an emoji as two, and a text may have had its line ends changed since it was marked.
"""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import regex

from ...errors import RelvalError
from ..record import Mention, Record, attempt
from .fields import integer, show
from .grounding import is_inside_word
from .offsets import char_mention, same_words

Fragments = Sequence[tuple[int, int]]


@dataclass(frozen=True)
class Annotation:
    """A mention as an export gives it."""

    fragments: Fragments
    label: str | None
    quoted: str | None
    where: str
    id: str | None = None

    @classmethod
    def from_json(
        cls, row: Any, keys: tuple[str, str], label: str | None, where: str, id: str | None = None
    ) -> Annotation:
        """From an object with its start and end under `keys`, and perhaps its `text`."""
        start, end = (integer(row, key, where) for key in keys)
        quoted = row["text"] if isinstance(row.get("text"), str) else None
        return cls([(start, end)], label, quoted, where, id)


@dataclass(frozen=True)
class _Counting:
    name: str
    unit: str = r"(?s)."
    width: Callable[[str], int] = len
    first: int = 0

    def positions(self, text: str) -> dict[int, int]:
        """The code-point offset of each offset in this counting."""
        found, offset = {self.first: 0}, self.first
        for match in regex.finditer(self.unit, text):
            offset += self.width(match[0])
            found[offset] = match.end()
        return found


_Placed = tuple[_Counting, list[Fragments | None]]


def _utf16(unit: str) -> int:
    return 2 if unit > "\uffff" else 1


_CODE_POINTS = _Counting("code points")
_UTF16 = _Counting("UTF-16 units", width=_utf16)
_GRAPHEMES = _Counting("grapheme clusters", r"\X", lambda _: 1)
_OTHERS = (
    _UTF16,
    _Counting("CRLF as one character", r"(?s)\r\n|.", lambda _: 1),
    _Counting("UTF-16 units, with CRLF as one", r"(?s)\r\n|.", _utf16),
    _Counting("line ends as two characters", width=lambda unit: 1 + (unit == "\n")),
    _Counting("a byte-order mark", first=1),
    _GRAPHEMES,
)


def _moved(text: str, marks: Sequence[Annotation], counting: _Counting) -> list[Fragments | None]:
    """Each mark's code-point offsets; None unless they are in range and hold what it quotes."""
    moved = [mark.fragments for mark in marks]
    if counting is not _CODE_POINTS:
        at = counting.positions(text)
        moved = [[(at.get(start, -1), at.get(end, -1)) for start, end in each] for each in moved]
    return [
        each if _fits(text, each, mark.quoted) else None
        for each, mark in zip(moved, marks, strict=True)
    ]


def _fits(text: str, fragments: Fragments, quoted: str | None) -> bool:
    if not all(0 <= start <= end <= len(text) for start, end in fragments):
        return False
    found = " ".join(text[start:end] for start, end in fragments)
    # Label Studio quotes a line break as a backslash and an n.
    return quoted is None or same_words(found.replace("\\n", ""), quoted.replace("\\n", ""))


def _clean_edges(text: str, moved: Iterable[Fragments | None]) -> int:
    """How many ends of the marks that fit lie neither inside a word nor on white space."""
    return sum(
        (not is_inside_word(text, start) and not text[start].isspace())
        + (not is_inside_word(text, end) and not text[end - 1].isspace())
        for fragments in moved
        for start, end in fragments or ()
        if start < end
    )


def _by_quotes(text: str, marks: Sequence[Annotation]) -> _Placed:
    found = [(_CODE_POINTS, _moved(text, marks, _CODE_POINTS))]
    if None in found[0][1] and any(mark.quoted for mark in marks):
        found += [(counting, _moved(text, marks, counting)) for counting in _OTHERS]
    return min(found, key=lambda pair: pair[1].count(None))


def _by_edges(text: str, marks: Sequence[Annotation]) -> _Placed:
    found = [(c, _moved(text, marks, c)) for c in (_UTF16, _CODE_POINTS, _GRAPHEMES)]
    return max(found, key=lambda pair: _clean_edges(text, pair[1]) - pair[1].count(None))


def fit(text: str, marks: Sequence[Annotation]) -> int:
    """How well marks suit a text: two points for a right quote, or else one for each clean end."""
    return sum(
        2 if mark.quoted else _clean_edges(text, [fragments])
        for mark, fragments in zip(marks, _by_quotes(text, marks)[1], strict=True)
        if fragments
    )


def place(
    record: Record, marks: Sequence[Annotation | RelvalError], *, in_browser: bool = False
) -> list[Mention | RelvalError]:
    """Each mark's mention or fault, under the counting that gives the most the text they quote.

    A tool `in_browser` counts UTF-16 units and may quote nothing; then the counting that cuts
    the fewest words wins. A mention of several fragments covers them all.
    """
    text, sound = record.text, [mark for mark in marks if isinstance(mark, Annotation)]
    by_edges = in_browser and not any(mark.quoted for mark in sound)
    by_edges = by_edges and (not text.isascii() or "\r" in text)
    counting, moved = (_by_edges if by_edges else _by_quotes)(text, sound)
    if any(each and each != mark.fragments for each, mark in zip(moved, sound, strict=True)):
        record.notes[f"records whose offsets were moved because they count {counting.name}"] += 1
    rest = iter(moved)
    return [
        attempt(_mention, text, mark, next(rest), counting)
        if isinstance(mark, Annotation)
        else mark
        for mark in marks
    ]


def _mention(text: str, mark: Annotation, moved: Fragments | None, counting: _Counting) -> Mention:
    if moved is not None:
        start, end = min(moved)[0], max(end for _, end in moved)
        return char_mention(text, start, end, mark.label, mark.where)
    offsets = ";".join(f"{start}-{end}" for start, end in mark.fragments)
    if not _fits(text, mark.fragments, None):
        fault = f"are out of range for a text of {len(text)} characters"
    elif counting is not _CODE_POINTS:
        fault = f"don't fit the text as the record's others do, which count {counting.name}"
    else:
        held = " ".join(text[start:end] for start, end in mark.fragments)
        fault = f"hold {show(held)}, not the mention {show(mark.quoted)}"
    raise RelvalError(f"{mark.where}: offsets {offsets} {fault}")


def mark_by_id(
    record: Record, marks: Sequence[Annotation | RelvalError], *, in_browser: bool = False
) -> dict[str | None, Mention]:
    """Add the mentions to the record, and return those whose id stands for just one."""
    found: dict[str | None, set[Mention | None]] = {}
    for mark, mention in zip(marks, place(record, marks, in_browser=in_browser), strict=True):
        id = mark.id if isinstance(mark, Annotation) else None
        found.setdefault(id, set()).add(record.mark(mention))
    found.pop(None, None)
    record.notes["ids that stand for several mentions"] += sum(len(m) > 1 for m in found.values())
    return {id: one for id, (one, *others) in found.items() if one and not others}
