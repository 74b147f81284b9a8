"""A fast tokenizer that never truncates and reads `[SEP]` in a text as text."""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from typing import NamedTuple

from tokenizers import Tokenizer


class Pieces(NamedTuple):
    ids: list[int]
    starts: list[int]
    ends: list[int]

    def covering(self, start: int, end: int) -> tuple[int, int]:
        """The range of pieces that these characters touch; empty if they yield none."""
        low = bisect_right(self.ends, start)
        return low, max(low, bisect_left(self.starts, end))


class Wordpieces:
    """A pair of texts is laid out as `opening first closing joining second ending`."""

    def __init__(self, definition: str) -> None:
        self.definition = definition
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
        self.joining: list[int] = pair.ids[len(single.ids) : second[0]]
        self.ending: list[int] = pair.ids[second[-1] + 1 :]
        self._structural = {*self.opening, *self.closing, *self.joining, *self.ending}

    def __reduce__(self) -> tuple[type, tuple[str]]:
        return Wordpieces, (self.definition,)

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

    def _spelled_out(self, text: str) -> Sequence[int]:
        return self._tokenizer.encode(" ".join(text), add_special_tokens=False).ids
