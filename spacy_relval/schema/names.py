"""Matching the names of labels and mention types as people spell them."""

import re
import unicodedata
from collections.abc import Callable, Collection, Iterable
from functools import lru_cache

from more_itertools import map_reduce

_SPELLINGS = {
    "person": "per pers peop people persons human",
    "org": "orgs organization organisation organizations organisations",
    "loc": "location locations place places",
    "gpe": "geopoliticalentity",
    "fac": "facility facilities",
    "product": "prod products",
    "event": "eve evt events",
    "misc": "miscellaneous",
    "date": "dates",
    "cardinal": "num number",
    "percent": "percentage",
    **dict.fromkeys("norp workofart law language time money quantity ordinal".split(), ""),
}
_USUAL = {each: name for name, others in _SPELLINGS.items() for each in (name, *others.split())}


@lru_cache(10_000)
def fold(name: str) -> str:
    """The same for `works_for`, `worksFor` and `WORKS FOR`."""
    return re.sub(r"[\s_]|(?<=\w)-(?=\w)", "", unicodedata.normalize("NFKC", name).casefold())


def letters(text: str) -> str:
    """The same for texts that differ only in letter case, spacing and punctuation."""
    return "".join(filter(str.isalnum, text.casefold()))


def match_label(name: str, known: Collection[str]) -> str | None:
    """The known name that is spelled just so, or else the only one that folds alike."""
    if name in known:
        return name
    alike = [each for each in known if fold(each) == fold(name)]
    return alike[0] if len(alike) == 1 else None


def look_alikes(names: Iterable[str], key: Callable[[str], str]) -> list[list[str]]:
    """The groups of names that `key` doesn't tell apart."""
    return [alike for alike in map_reduce(names, key).values() if len(alike) > 1]


def is_usual_type(name: str) -> bool:
    return fold(name) in _USUAL


def match_type(name: str, known: Collection[str]) -> str | None:
    """As `match_label`, and by the usual spellings of the usual types: `PER` is `PERSON`.

    A GPE is a `Location`, but not a `LOC`: in spaCy's pipelines that is every other place."""
    if (found := match_label(name, known)) or not is_usual_type(name):
        return found
    usual = _USUAL[fold(name)]
    for wanted in (usual, "loc") if usual == "gpe" else (usual,):
        for each in sorted(known):
            if _USUAL.get(fold(each)) == wanted and (wanted == usual or each != "LOC"):
                return each
    return None
