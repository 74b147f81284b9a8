"""This library's own JSONL: one document a line, with `text` and `triplets`."""

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from ...errors import RelvalError
from ...gold import UNTYPED
from ..parsing import fields
from ..parsing.grounding import as_written, closest_pair, find_occurrences
from ..parsing.offsets import char_mention
from ..record import BROKEN, NOT_VALID, Mention, Record, attempt

NOT_IN_TEXT = "head or tail is not in the text"


def mention_candidates(text: str, value: Any, where: str) -> list[Mention]:
    """Where a mention, head or tail may be: at its offsets, or else at each occurrence."""
    if isinstance(value, str):
        value = {"text": value}
    if not isinstance(value, dict) or all(value.get(k) is None for k in ("text", "start", "end")):
        raise fields.unexpected(
            where, "a mention: a string, or an object with 'text' or 'start' and 'end'", value
        )
    label = fields.name(value, "label", where) or UNTYPED
    quoted = None if value.get("text") is None else fields.string(value, "text", where)
    if quoted is not None and value.get("start") is None and value.get("end") is None:
        return [Mention(start, end, label) for start, end in find_occurrences(text, quoted)]
    start, end = fields.integer(value, "start", where), fields.integer(value, "end", where)
    return [char_mention(text, start, end, label, where, quoted)]


def read_mentions(text: str, row: fields.Row, where: str) -> tuple[list[Mention], int]:
    """A row's `mentions`, and how many of them are not in the text."""
    found = [mention_candidates(text, value, where) for value in _distinct_mentions(row, where)]
    return list(dict.fromkeys(m for each in found for m in each)), found.count([])


def _distinct_mentions(row: fields.Row, where: str) -> Iterable[Any]:
    return {repr(value): value for value in fields.items(row, "mentions", where)}.values()


class _Found(NamedTuple):
    likely: Sequence[Mention]
    all: Sequence[Mention]


class Locator:
    """Finds a record's heads and tails. Each name, and each pair of them, is looked up once."""

    def __init__(self, record: Record) -> None:
        self.record = record
        self._marked = {mention.place: mention for mention in reversed(record.mentions)}
        self._found: dict[str, _Found] = {}
        self._pairs: dict[tuple[str, str], tuple[Mention, Mention]] = {}
        self._doubted: set[tuple[int, str]] = set()

    def _find(self, value: Any, where: str) -> _Found:
        """Occurrences among the record's mentions are likeliest, then those in the same case."""
        key, text = repr(value), self.record.text
        if key not in self._found:
            found = mention_candidates(text, value, where)
            known = [(m, self._marked[m.place]) for m in found if m.place in self._marked]
            typed = [m if k.label == UNTYPED else k for m, k in known]
            phrase = value if isinstance(value, str) else value.get("text") or ""
            self._found[key] = _Found(as_written(text, phrase, typed or found), found)
        return self._found[key]

    def pair(self, head: Any, tail: Any, where: str) -> tuple[Mention, Mention] | None:
        """The two occurrences that a head and a tail most likely mean; None if either is absent."""
        heads, tails = self._find(head, where), self._find(tail, where)
        if not heads.all or not tails.all:
            return None
        if (key := (repr(head), repr(tail))) not in self._pairs:
            self._pairs[key] = (
                closest_pair(heads.likely, tails.likely)
                or closest_pair(heads.all, tails.all)
                or (heads.all[0], tails.all[0])
            )
        return self._pairs[key]

    def relate(self, head: Any, label: str | RelvalError | None, tail: Any, where: str) -> None:
        pair = attempt(self.pair, head, tail, where)
        if isinstance(pair, tuple):
            self.record.relate(pair[0], label, pair[1], where)
        else:
            self.record.skip(*((BROKEN, str(pair)) if pair else (NOT_IN_TEXT, where)))
            self.doubt(head, tail, where)

    def doubt(self, head: Any, tail: Any, where: str) -> None:
        """As `Record.doubt`. Where one end is lost, any occurrence of the other may be meant."""
        if isinstance(pair := attempt(self.pair, head, tail, where), tuple):
            self.record.doubt(*pair)
            return
        for role, value in enumerate((head, tail)):
            found = attempt(self._find, value, where)
            if isinstance(found, _Found) and found.all:
                if (role, repr(value)) not in self._doubted:
                    self._doubted.add((role, repr(value)))
                    for mention in found.all:
                        self.record.doubt(*((None, mention) if role else (mention, None)))
                return
        self.record.doubt()


def fill(record: Record, row: fields.Row) -> None:
    where = record.where
    record.text = fields.string(row, "text", where)
    if "relations" in row or not {"mentions", "negatives"} & row.keys():
        fields.required(row, "triplets", where)
    record.all_mentions = row.get("mentions") is not None
    for value in _distinct_mentions(row, where):
        found = attempt(mention_candidates, record.text, value, where)
        if not found:
            record.mark(RelvalError(f"{where}: {fields.show(value)}"), "not in the text")
        for mention in [found] if isinstance(found, RelvalError) else found:
            record.mark(mention)

    locator = Locator(record)
    for triplet in fields.items(row, "triplets", where):
        ends = attempt(_ends, triplet, where)
        if isinstance(ends, RelvalError):
            record.skip(BROKEN, str(ends))
            given = triplet if isinstance(triplet, dict) else {}
            locator.doubt(given.get("head"), given.get("tail"), where)
        elif str(triplet.get("valid")).lower() in ("false", "0"):
            record.skipped[NOT_VALID] += 1
            locator.doubt(ends[0], ends[1], where)
        else:
            locator.relate(ends[0], attempt(fields.name, triplet, "label", where), ends[1], where)

    if row.get("negatives") is not None:
        record.negatives = []
        for value in fields.items(row, "negatives", where):
            if isinstance(pair := attempt(_negative, locator, value, where), tuple):
                record.negatives += [pair, (pair[1], pair[0])]
            else:
                record.skip(*((BROKEN, str(pair)) if pair else (NOT_IN_TEXT, where)))
        record.negatives += [(r.tail, r.head) for r in record.relations]
    elif row.get("triplets") is None:
        record.never_judged()


def _ends(value: Any, where: str) -> list[Any]:
    return [fields.required(value, role, where) for role in ("head", "tail")]


def _negative(locator: Locator, value: Any, where: str) -> tuple[Mention, Mention] | None:
    head, tail = value if isinstance(value, list) and len(value) == 2 else _ends(value, where)
    return locator.pair(head, tail, where)
