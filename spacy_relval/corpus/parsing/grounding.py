"""Finding a phrase in a text, and choosing among its occurrences."""

import unicodedata
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from functools import lru_cache

import regex
from more_itertools import map_reduce

from ..record import Mention, Place

_UNSPACED = (
    r"\p{Han}\p{Hiragana}\p{Katakana}\p{Hangul}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}\p{Tibetan}ー"
)
_LETTER = rf"[[\p{{L}}\p{{N}}]--[{_UNSPACED}]]"
# A unit is a whole word, or one other character with its accents. Korean has spaces, but
# writes its particles on to the noun, so it counts among the scripts without.
_UNIT = regex.compile(rf"(?V1){_LETTER}(?:\p{{Cf}}*[{_LETTER}\p{{M}}])*|[^\s\p{{Cf}}]\p{{M}}*")
_INSIDE_WORD = regex.compile(rf"(?V1)(?<={_LETTER}\p{{M}}*){_LETTER}|\p{{M}}")
_INVISIBLE = regex.compile(r"[\p{Cf}\p{Variation_Selector}]")
_QUOTES = str.maketrans("‘’“”", "''\"\"")


def is_inside_word(text: str, offset: int) -> bool:
    return bool(_INSIDE_WORD.match(text, offset))


def _fold(unit: str) -> str:
    if unit.isascii():
        return unit.lower()
    visible = _INVISIBLE.sub("", unit).translate(_QUOTES)
    # Turkish capitals: "İ" folds to "i" and a dot.
    return unicodedata.normalize("NFKD", visible).casefold().replace("i\u0307", "i")


@lru_cache(maxsize=2)
def _index(text: str) -> tuple[list[str], list[tuple[int, int]], dict[str, list[int]]]:
    """The folded units, their offsets, and where each unit stands. Kept for the next phrase."""
    spans = [match.span() for match in _UNIT.finditer(text)]
    units = [_fold(text[start:end]) for start, end in spans]
    return units, spans, map_reduce(range(len(units)), units.__getitem__)


def find_occurrences(text: str, phrase: str) -> list[tuple[int, int]]:
    """The offsets at which `phrase` stands as whole words, in any letter case or spacing.

    Occurrences come in text order and don't overlap.
    """
    wanted = [_fold(unit) for unit in _UNIT.findall(phrase)]
    if not wanted:
        return []
    units, spans, places = _index(text)
    rarest = min(range(len(wanted)), key=lambda i: len(places.get(wanted[i], ())))
    found, free = [], 0
    for place in places.get(wanted[rarest], ()):
        first = place - rarest
        if first >= free and units[first : first + len(wanted)] == wanted:
            free = first + len(wanted)
            found.append((spans[first][0], spans[free - 1][1]))
    return found


def as_written(text: str, phrase: str, found: Sequence[Mention]) -> Sequence[Mention]:
    """The occurrences in the phrase's own letter case, if there are any: "US" before "us"."""
    return [m for m in found if text[m.start : m.end].split() == phrase.split()] or found


def closest_pair(
    heads: Sequence[Mention], tails: Sequence[Mention]
) -> tuple[Mention, Mention] | None:
    """Of the occurrences of each, in text order, the two that stand nearest.

    Overlapping ones come last. The time goes by the rarer of the two.
    """
    is_swapped = len(tails) < len(heads)
    few, many = (tails, heads) if is_swapped else (heads, tails)

    def neighbours() -> Iterator[tuple[Mention, Mention]]:
        for one in few:
            before = bisect_left(many, one.start, key=lambda mention: mention.end)
            after = bisect_left(many, one.end, key=lambda mention: mention.start)
            for other in many[max(before - 1, 0) : after + 1]:
                if one.place != other.place:
                    yield (other, one) if is_swapped else (one, other)

    def distance(pair: tuple[Mention, Mention]) -> tuple[bool, int, Place, Place]:
        gap = max(pair[0].start, pair[1].start) - min(pair[0].end, pair[1].end)
        return gap < 0, gap, pair[0].place, pair[1].place

    return min(neighbours(), key=distance, default=None)
