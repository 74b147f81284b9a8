"""Deciding which mentions, across documents, are one node of the graph.

A missed merge splits some evidence, but a wrong merge states a wrong fact. So every rule here
needs a sign in the input, and no spelling is ever made up: a plural joins only a singular that
is itself a mention.
"""

import hashlib
import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cache, lru_cache
from typing import Any, Literal, NamedTuple

from more_itertools import map_reduce

from ..doc.plain import unwrapped

NAME_TYPES = frozenset(
    {"PERSON", "PER", "PEOP", "ORG", "ORGANIZATION", "ORGANISATION", "COMPANY", "NORP", "MISC"}
    | {"GPE", "LOC", "LOCATION", "CITY", "COUNTRY", "STATE_OR_PROVINCE", "FAC"}
    | {"PRODUCT", "EVENT", "WORK_OF_ART", "LAW", "LANGUAGE"}
)
"""Types whose mentions are names even in lower case."""

_NO_TYPE = {None, "NP"}
_PRONOUNS = frozenset(
    {"i", "me", "my", "we", "us", "our", "you", "your", "he", "him", "his", "she", "her"}
    | {"it", "its", "they", "them", "their", "this", "that", "these", "those", "who", "which"}
)
_NOT_PLURALS = frozenset(
    {"glasses", "spectacles", "goggles", "woods", "arms", "goods", "customs", "manners", "means"}
    | {"news", "works", "quarters", "grounds", "irons", "greens", "blues", "shorts", "tights"}
    | {"scales", "spirits", "letters", "minutes", "premises", "damages", "physics", "remains"}
)
"""Words that often mean something else than several of their singular."""
_ARTICLE = re.compile(r"(?:the|an?) (?=\w)", re.IGNORECASE)
_INNER_WORD = re.compile(r"(?<=[\w,] )\w+")
_QUOTES = str.maketrans("‘’“”", "''\"\"")

Kind = Literal["name", "common", "unsure", "pronoun"]


@dataclass(frozen=True)
class Node:
    id: str
    """The same in every graph that has this node, and safe in XML and in an IRI."""
    name: str
    type: str | None
    spellings: tuple[str, ...] = field(repr=False)
    is_name: bool = field(repr=False)


class Use(NamedTuple):
    """One mention as the head or tail of one triplet."""

    text: str
    type: str | None
    role: tuple[str, str]
    """The label, and "head" or "tail"."""
    opens_sentence: bool
    text_has_capitals: bool
    place: str


class _Key(NamedTuple):
    kind: Kind
    type: str | None
    text: str


def tidy(text: str) -> str:
    return " ".join(unicodedata.normalize("NFC", unwrapped(text)).translate(_QUOTES).split())


def inner_words(text: str) -> Iterable[str]:
    """The words that follow another in their sentence: their letter case means something."""
    return _INNER_WORD.findall(text)


@cache
def _inflector() -> Any:
    import inflect  # takes a second

    return inflect.engine()


@lru_cache(maxsize=100_000)
def plural(noun: str) -> str | None:
    """The English plural of a lower-case noun phrase, unless that is a word of its own."""
    if not re.fullmatch(r"(?:\w+[ '-])*[^\W\d_]{2,}", noun) or noun in _PRONOUNS:
        return None
    found: str = _inflector().plural_noun(noun)
    return None if found == noun or found.rpartition(" ")[2] in _NOT_PLURALS else found


def answers_to(node: Node, asked: str) -> bool:
    """Whether a query's head or tail means this node: in any case, and a noun in either number."""
    asked = tidy(asked).lower()
    if any(spelling.lower() == asked for spelling in (node.name, *node.spellings)):
        return True
    if node.is_name:
        return False
    name = node.name.lower()
    return plural(asked) == name or plural(name) == asked


def merge(uses: Sequence[Use], words: Counter[str], exact: bool = False) -> list[Node]:
    """The node of each use. `words` counts the `inner_words` of all the texts."""
    uses = _with_types([use._replace(text=tidy(use.text)) for use in uses])
    keys = [_key(use, words, exact) for use in uses]
    keys, names = _join_nouns(uses, keys)

    spellings = map_reduce(range(len(uses)), keys.__getitem__, lambda i: uses[i].text, Counter)
    nodes = {key: _node(key, found, key in names) for key, found in spellings.items()}
    return [nodes[key] for key in keys]


def _with_types(uses: list[Use]) -> list[Use]:
    """Give an untyped mention the type of its exact spelling, where that has just one."""
    typed = (use for use in uses if use.type not in _NO_TYPE)
    types = map_reduce(typed, lambda use: use.text, lambda use: use.type, set)
    only = {text: found.pop() for text, found in types.items() if len(found) == 1}
    return [use._replace(type=only.get(use.text)) if use.type in _NO_TYPE else use for use in uses]


def _key(use: Use, words: Counter[str], exact: bool) -> _Key:
    text, lower = use.text, use.text.lower()
    plain = text == lower or use.opens_sentence and text[1:] == text[1:].lower()
    if lower in _PRONOUNS and (plain or text == "I"):
        return _Key("pronoun", use.type, use.place)
    if exact:
        return _Key("name", use.type, text)
    if use.type is not None and use.type.upper() in NAME_TYPES:
        return _Key("name", use.type, lower)
    if text == lower and not use.text_has_capitals and use.type is None:
        return _Key("name", None, lower)  # in lower-cased text, nothing tells "adams" from "walls"
    if plain and (article := _ARTICLE.match(text)):
        return _Key("common", use.type, lower[article.end() :])
    if text == lower:
        return _Key("common", use.type, lower)
    first = text.partition(" ")[0]
    if plain and words[first] <= words[first.lower()]:
        return _Key("unsure", use.type, lower)
    if text.isupper() and len(text) > 3 and use.type and not words[text.title()]:
        return _Key("unsure", use.type, lower)
    return _name_key(use)


def _name_key(use: Use) -> _Key:
    # Case is all that tells short names apart: "Co" and "CO".
    return _Key("name", use.type, use.text if len(use.text) <= 3 else use.text.lower())


def _join_nouns(uses: list[Use], keys: list[_Key]) -> tuple[list[_Key], set[_Key]]:
    """Settle the unsure keys and give plurals their singular's key. Also, which keys are names."""
    roles: dict[_Key, set[tuple[str, str]]] = defaultdict(set)
    for use, key in zip(uses, keys, strict=True):
        if key.kind == "common":
            roles[key].add(use.role)
    plurals = _plurals(roles)

    settled = []
    for use, key in zip(uses, keys, strict=True):
        if key.kind == "unsure":
            noun = key._replace(kind="common")
            kin = [noun, noun._replace(text=plural(noun.text) or ""), *plurals.get(noun, ())]
            # Without a type, only a shared role tells "Walls are…" from "Jobs founded…".
            is_noun = any(k in roles and (key.type or use.role in roles[k]) for k in kin)
            key = noun if is_noun else _name_key(use)
        settled.append(key)

    plurals = _plurals({key for key in settled if key.kind == "common"})
    singular = {key: found[0] for key, found in plurals.items() if len(found) == 1}
    names = {key for key, old in zip(settled, keys, strict=True) if old.kind == "name"}
    return [singular.get(key, key) for key in settled], names


def _plurals(nouns: Iterable[_Key]) -> dict[_Key, list[_Key]]:
    """For each plural of these nouns its singulars; "axes" can have two."""
    counted = (noun for noun in nouns if plural(noun.text))
    return map_reduce(counted, lambda noun: noun._replace(text=plural(noun.text) or ""))


def _node(key: _Key, spellings: Counter[str], is_name: bool) -> Node:
    ranked = sorted(spellings, key=lambda s: (-spellings[s], s.isupper() or s.islower(), s))
    name = key.text if key.kind == "common" else ranked[0]
    readable = key.kind if key.kind == "pronoun" else key.text.lower()
    slug = "-".join(re.findall("[a-z0-9]+", readable))[:40].strip("-") or "node"
    digest = hashlib.sha256(ascii(tuple(key)).encode()).hexdigest()[:12]
    return Node(f"{slug}-{digest}", name, key.type, tuple(ranked), is_name)
