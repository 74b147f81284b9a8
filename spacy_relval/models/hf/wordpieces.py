"""A fast tokenizer that never truncates and reads `[SEP]` in a text as text."""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from itertools import takewhile
from typing import Literal, NamedTuple

from tokenizers import Tokenizer

Segments = Literal["none", "tokenizer", "by_text"]
"""A model's segment ids: it takes none, the tokenizer's own, or 0 and 1 for the two texts."""


class Pieces(NamedTuple):
    ids: list[int]
    starts: list[int]
    ends: list[int]

    def covering(self, start: int, end: int) -> tuple[int, int]:
        """The range of pieces that these characters touch; empty if they yield none."""
        low = bisect_right(self.ends, start)
        return low, max(low, bisect_left(self.starts, end))


class Wordpieces:
    """One text is laid out as `opening text closing`, and a pair as
    `opening first parting joining second ending`. `parting` is `closing`, less what comes only at
    the very end, such as XLNet's `<cls>`."""

    def __init__(self, definition: str, segments: Segments = "tokenizer") -> None:
        self.definition, self.segments = definition, segments
        self._tokenizer = tokenizer = Tokenizer.from_str(definition)
        tokenizer.no_truncation()
        tokenizer.no_padding()
        tokenizer.encode_special_tokens = True

        single, pair = tokenizer.encode("a"), tokenizer.encode("a", "b")
        first = [i for i, special in enumerate(single.special_tokens_mask) if not special]
        second = [i for i, special in enumerate(pair.special_tokens_mask) if not special]
        second = second[len(first) :]
        self.opening: list[int] = single.ids[: first[0]]
        self.closing: list[int] = single.ids[first[-1] + 1 :]
        between = pair.ids[first[-1] + 1 : second[0]]
        alike = takewhile(lambda two: two[0] == two[1], zip(self.closing, between, strict=False))
        self.parting: list[int] = [piece for piece, _ in alike]
        self.joining: list[int] = between[len(self.parting) :]
        self.ending: list[int] = pair.ids[second[-1] + 1 :]
        self._structural = {*self.opening, *self.closing, *self.joining, *self.ending}

        cut = first[-1] + 1 + len(self.parting)
        alone, both = single.type_ids, pair.type_ids
        if segments != "tokenizer":
            alone, both = [0] * len(alone), [int(i >= cut) for i in range(len(both))]
        self._alone, self._first, self._second = alone, both[:cut], both[cut:]

    def __reduce__(self) -> tuple[type, tuple[str, Segments]]:
        return Wordpieces, (self.definition, self.segments)

    def split(self, text: str) -> Pieces:
        encoding = self._tokenizer.encode(text, add_special_tokens=False)
        pieces = Pieces([], [], [])
        for piece, (start, end) in zip(encoding.ids, encoding.offsets, strict=True):
            # SentencePiece vocabularies hold their special tokens as ordinary pieces as well.
            ids = self._spelled_out(text[start:end]) if piece in self._structural else (piece,)
            for each in ids:
                pieces.ids.append(each)
                pieces.starts.append(start)
                pieces.ends.append(end)
        return pieces

    def segment_ids(self, first: int, *seconds: int) -> list[int]:
        """For a text and those that follow it, given their lengths with their special tokens."""
        if not seconds:
            return _stretched(self._alone, len(self.opening), len(self.closing), first)
        ids = _stretched(self._first, len(self.opening), len(self.parting), first)
        for length in seconds:
            ids += _stretched(self._second, len(self.joining), len(self.ending), length)
        return ids

    def _spelled_out(self, text: str) -> Sequence[int]:
        return self._tokenizer.encode(" ".join(text), add_special_tokens=False).ids


def _stretched(ids: list[int], before: int, after: int, length: int) -> list[int]:
    """The first and the last few stay, and the one after the first few fills the rest."""
    return ids[:before] + [ids[before]] * (length - before - after) + ids[len(ids) - after :]
