"""Finding the sentence that a triplet stands in."""

from bisect import bisect_left, bisect_right

from ..doc.splitter import sentence_starts
from .documents import Document

MARGIN = 300
"""How much of an endless sentence is quoted on either side of the mentions."""


class Quoter:
    """A document's own sentences if it has any, or else the splitter's."""

    def __init__(self, document: Document) -> None:
        self.text = document.text
        starts = document.sentence_starts or sentence_starts(self.text, document.lang)
        self.edges = sorted({0, *starts, len(self.text)})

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
