"""Annotation tools don't agree on what a character is. This finds how a record counts them.

Browsers count an emoji as two, and a text may have had its line ends changed since it was marked.
"""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

import regex

from ..errors import RelvalError
from .fields import show
from .locate import is_inside_word
from .offsets import char_mention, same_words
from .record import Mention, Record

Fragments = Sequence[tuple[int, int]]


@dataclass(frozen=True)
class Marked:
    """A mention as an export gives it."""

    fragments: Fragments
    label: str | None
    quoted: str | None
    where: str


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


def _moved(text: str, marks: Sequence[Marked], counting: _Counting) -> list[Fragments] | None:
    """Each mark's code-point offsets; None unless all are in range and hold what they quote."""
    moved = [mark.fragments for mark in marks]
    if counting is not _CODE_POINTS:
        at = counting.positions(text)
        moved = [[(at.get(start, -1), at.get(end, -1)) for start, end in each] for each in moved]
    fits = all(_fits(text, each, mark.quoted) for each, mark in zip(moved, marks, strict=True))
    return moved if fits else None


def _fits(text: str, fragments: Fragments, quoted: str | None) -> bool:
    if not all(0 <= start < end <= len(text) for start, end in fragments):
        return False
    found = " ".join(text[start:end] for start, end in fragments)
    # Label Studio quotes a line break as a backslash and an n.
    return quoted is None or same_words(found.replace("\\n", ""), quoted.replace("\\n", ""))


def _rough_edges(text: str, moved: Iterable[Fragments]) -> int:
    """How many ends lie inside a word or on white space."""
    return sum(
        (is_inside_word(text, start) or text[start].isspace())
        + (is_inside_word(text, end) or text[end - 1].isspace())
        for fragments in moved
        for start, end in fragments
    )


def _by_quotes(text: str, marks: Sequence[Marked]) -> tuple[_Counting, list[Fragments]] | None:
    quotes = any(mark.quoted for mark in marks)
    for counting in (_CODE_POINTS, *_OTHERS) if quotes else (_CODE_POINTS,):
        if (moved := _moved(text, marks, counting)) is not None:
            return counting, moved
    return None


def _by_edges(text: str, marks: Sequence[Marked]) -> tuple[_Counting, list[Fragments]] | None:
    countings = (_UTF16, _CODE_POINTS, _GRAPHEMES)
    found = [(c, moved) for c in countings if (moved := _moved(text, marks, c)) is not None]
    return min(found, key=lambda pair: _rough_edges(text, pair[1]), default=None)


def can_place(text: str, marks: Sequence[Marked]) -> bool:
    return _by_quotes(text, marks) is not None


def place(record: Record, marks: Sequence[Marked], *, in_browser: bool = False) -> list[Mention]:
    """The mention for each mark, under the counting that gives every mark the text it quotes.

    A tool `in_browser` counts UTF-16 units and quotes nothing; there, the counting that cuts
    the fewest words wins. A mention of several fragments covers them all.
    """
    text = record.text
    by_edges = in_browser and (not text.isascii() or "\r" in text)
    found = _by_edges(text, marks) if by_edges else _by_quotes(text, marks)
    if found is None:
        mark = next(mark for mark in marks if not _fits(text, mark.fragments, mark.quoted))
        for start, end in mark.fragments:
            char_mention(text, start, end, None, mark.where)
        offsets = ";".join(f"{start}-{end}" for start, end in mark.fragments)
        held = " ".join(text[start:end] for start, end in mark.fragments)
        raise RelvalError(
            f"{mark.where}: offsets {offsets} hold {show(held)}, "
            f"not the mention {show(mark.quoted)}"
        )
    counting, moved = found
    if moved != [mark.fragments for mark in marks]:
        record.notes[f"records whose offsets were moved because they count {counting.name}"] += 1
    return [
        char_mention(text, min(each)[0], max(end for _, end in each), mark.label, mark.where)
        for each, mark in zip(moved, marks, strict=True)
    ]
