"""Passages as encoder inputs: markers put in by id, and long text cut into windows."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from ..hf.wordpieces import Pieces, Wordpieces
from .passages import Marked, Passage, Query

# A marker is one of these wordpieces plus a learned vector for its role, which tells it from the
# same character in the text. Role 0 is no marker; a closing marker's role is its opening one's + 1.
SYMBOLS = "[]$$##"
ANY, FIRST, SECOND = 1, 3, 5


class Slot(NamedTuple):
    """Where a query's markers stand in a window."""

    row: int
    sides: int
    """Which logits it gives: BOTH directions, or only the FORWARD or BACKWARD one."""
    head_open: int
    head_close: int
    tail_open: int
    tail_close: int


BOTH, FORWARD, BACKWARD = range(3)
Block = tuple[int, int, list[int]]
"""A hypothesis: its row, its number within the row's hypotheses, and its wordpieces."""


@dataclass
class Window:
    """One pass of the encoder."""

    ids: list[int]
    roles: list[int]
    types: list[int]
    slots: list[Slot] = field(default_factory=list)
    hypotheses: list[Block] = field(default_factory=list)
    segments: list[int] = field(default_factory=list)
    """The segment ids of the text and then of the hypotheses."""

    def __len__(self) -> int:
        return len(self.ids) + sum(len(ids) for _, _, ids in self.hypotheses)


Unit = list[Window]
"""Windows that answer their rows between them, and so belong in one training batch."""


@dataclass
class Cutter:
    wordpieces: Wordpieces
    reading: str
    packed: bool
    window: int
    """The usual number of wordpieces in a window; it widens up to `limit` to hold a pair."""
    limit: int

    def __post_init__(self) -> None:
        self.symbols = [0, *(self.wordpieces.split(f"a {s}").ids[-1] for s in SYMBOLS)]
        self.room = self.limit - len(self.wordpieces.opening) - len(self.wordpieces.closing)

    def cut(self, passages: Sequence[Passage]) -> list[Unit]:
        """Rows number the queries. One whose pair fits no window is in no unit."""
        units: list[Unit] = []
        row = 0
        for passage in passages:
            pieces = self.wordpieces.split(passage.text)
            if self.reading == "sentence":
                units += [[window] for window in self._shared(pieces, passage, row)]
            else:
                units += [self._own(pieces, q, i) for i, q in enumerate(passage.queries, row)]
            row += len(passage.queries)
        return [unit for unit in units if unit]

    def _shared(self, pieces: Pieces, passage: Passage, first_row: int) -> Iterator[Window]:
        """All mentions marked, in as few windows as hold every pair."""
        marked, places = self._mark(pieces, [(m, ANY) for m in passage.mentions], 0, None)
        place = dict(zip(passage.mentions, places, strict=True))
        slots = [
            Slot(row, BOTH, *place[query.first], *place[query.second])
            for row, query in enumerate(passage.queries, first_row)
        ]
        slots = [slot for slot in slots if max(slot[2:]) - min(slot[2:]) < self.room]
        if not slots:
            return
        longest = max(max(slot[2:]) - min(slot[2:]) + 1 for slot in slots)
        size = min(self.room, max(self.window, 2 * longest))
        margin = (size - longest) // 4
        window, low = None, 0
        for slot in sorted(slots, key=lambda slot: min(slot[2:])):
            if window is None or max(slot[2:]) >= low + size:
                if window is not None:
                    yield window
                low = max(0, min(min(slot[2:]) - margin, len(marked.ids) - size))
                window = self._framed(marked, low, low + size)
            window.slots.append(self._moved(slot, low))
        if window is not None:
            yield window

    def _own(self, pieces: Pieces, query: Query, row: int) -> Unit:
        """Passes that mark this pair alone."""
        wp = self.wordpieces
        blocks = [[*wp.joining, *wp.split(h.text).ids, *wp.ending] for h in query.hypotheses]
        ends = [i for m in (query.first, query.second) for i in pieces.covering(m.start, m.end)]
        needed = max(ends) - min(ends)
        room = self.room - 4 - max(map(len, blocks), default=0)
        if needed > room:
            return []
        size = min(room, max(self.window, needed + 16))
        low = max(0, min(min(ends) - (size - needed) // 2, len(pieces.ids) - size))

        ordered = self.reading == "ordered_pair"
        unit = []
        for backward in query.directions if ordered else (False,):
            head, tail = (query.second, query.first) if backward else (query.first, query.second)
            marked, places = self._mark(pieces, [(head, FIRST), (tail, SECOND)], low, low + size)
            sides = (BACKWARD if backward else FORWARD) if ordered else BOTH
            slot = self._moved(Slot(row, sides, *places[0], *places[1]), 0)
            hypotheses = [
                (row, number, block)
                for number, block in enumerate(blocks)
                if not ordered or query.hypotheses[number].backward == backward
            ]
            groups = [hypotheses] if self.packed or not blocks else [[h] for h in hypotheses]
            for group in groups:
                window = self._framed(marked, 0, len(marked.ids), group)
                window.slots = [slot]
                unit.append(window)
        return unit

    def _mark(
        self, pieces: Pieces, mentions: Sequence[tuple[Marked, int]], low: int, high: int | None
    ) -> tuple[Window, list[list[int]]]:
        """Pieces `low:high` with markers, and where each mention's two markers stand."""
        events = []
        for i, (mention, _) in enumerate(mentions):
            start, end = pieces.covering(mention.start, mention.end)
            # At one boundary: inner mentions close first, then outer ones open first.
            events.append((start, 1, -end, i, i, 0))
            events.append((end, 0 if end > start else 2, -start, -i, i, 1))
        marked = Window([], [], [])
        places = [[0, 0] for _ in mentions]

        def copy(start: int, end: int | None) -> None:
            ids = pieces.ids[start:end]
            marked.ids += ids
            marked.roles += [0] * len(ids)
            marked.types += [0] * len(ids)

        for boundary, _, _, _, i, closes in sorted(events):
            copy(low, boundary)
            low = boundary
            mention, role = mentions[i]
            places[i][closes] = len(marked.ids)
            marked.ids.append(self.symbols[role + closes])
            marked.roles.append(role + closes)
            marked.types.append(mention.type)
        copy(low, high)
        return marked, places

    def _framed(
        self, marked: Window, low: int, high: int, hypotheses: Sequence[Block] = ()
    ) -> Window:
        wp = self.wordpieces
        closing = wp.parting if hypotheses else wp.closing
        ids = wp.opening + marked.ids[low:high] + closing
        before, after = [0] * len(wp.opening), [0] * len(closing)
        return Window(
            ids,
            before + marked.roles[low:high] + after,
            before + marked.types[low:high] + after,
            hypotheses=list(hypotheses),
            segments=wp.segment_ids(len(ids), *(len(block) for _, _, block in hypotheses)),
        )

    def _moved(self, slot: Slot, low: int) -> Slot:
        shift = len(self.wordpieces.opening) - low
        return Slot(slot.row, slot.sides, *(place + shift for place in slot[2:]))
