"""Finding a phrase in a text, and choosing among its occurrences."""

import unicodedata
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from functools import lru_cache

import regex

from .record import Mention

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
    places: dict[str, list[int]] = {}
    for i, unit in enumerate(units):
        places.setdefault(unit, []).append(i)
    return units, spans, places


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
    """Of several occurrences of each, the two that stand nearest; overlapping ones come last."""
    tails = sorted(tails)

    def neighbours() -> Iterator[tuple[Mention, Mention]]:
        for head in heads:
            place = bisect_left(tails, head)
            for tail in tails[max(place - 2, 0) : place + 2]:
                if (head.start, head.end) != (tail.start, tail.end):
                    yield head, tail

    def distance(pair: tuple[Mention, Mention]) -> tuple[bool, int]:
        gap = max(pair[0].start, pair[1].start) - min(pair[0].end, pair[1].end)
        return gap < 0, gap

    return min(neighbours(), key=distance, default=None)
