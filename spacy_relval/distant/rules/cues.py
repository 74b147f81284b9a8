"""Wording that states hypernymy or a part. Two seed words that merely meet state neither."""

from enum import Enum

from spacy.tokens import Span, Token

from .clauses import (
    children,
    determiner,
    first_conjunct,
    is_denied,
    is_plural,
    preposition_of,
    subjects,
)

_KINDS = frozenset("kind type form sort variety species style example".split())
_LISTING = frozenset("especially particularly notably mainly mostly chiefly namely e.g.".split())
_NAMING = frozenset("called termed".split())
_HAVING = frozenset("have feature contain include comprise incorporate possess boast house".split())
HYPERNYM_WORDS = frozenset(
    {*"such including include includes included like other is are known a an".split()}
    | _LISTING
    | _NAMING
)
"""A sentence has no cue for hypernymy between two words unless one of these stands there."""
PART_WORDS = frozenset(
    {"of", "with", "'s", "\u2019s", "'", "\u2019", "-", "has", "had", "having"}
).union(
    *((verb, verb + "s", verb.rstrip("e") + "ed", verb.rstrip("e") + "ing") for verb in _HAVING)
)
"""The same for a part, but for two words side by side."""


class Cue(Enum):
    NONE = 0
    WEAK = 1
    """With a seed it states the relation, and without one it mostly doesn't."""
    STRONG = 2
    """It mostly states the relation, seed or no seed."""


def hypernymy_cue(general: Span, specific: Span) -> Cue:
    """After Hearst (1992)."""
    big, small = general.root, specific.root
    if big.dep_ == "compound" or small.dep_ in ("compound", "amod", "nmod", "poss"):
        return Cue.NONE
    if general.start > specific.start:
        return _general_last(big, small)
    first = small
    while first.dep_ in ("conj", "appos") and first.head.i > big.i:
        first = first.head
    before = [
        t
        for t in big.doc[big.i + 1 : first.i]
        if t.i < first.left_edge.i or t.is_stop or t.lower_ in _LISTING
    ]
    words = [t.lower_ for t in before if not t.is_punct and t.dep_ != "det"]
    direct = not any(t.pos_ in ("NOUN", "PROPN") for t in before)
    has_such = "such" in words or any(t.lower_ == "such" for t in big.lefts)
    if first.dep_ == "pobj" and first.head.i > big.i:
        link = first.head.lower_
        if link == "as" and has_such:
            return Cue.STRONG if direct or first.head.head == big else Cue.WEAK
        if link in ("including", "like") and is_plural(big):
            return Cue.STRONG if direct and first.head.head.pos_ != "VERB" else Cue.WEAK
        if link == "including" or (link == "as" and words[:1] == ["known"]):
            return Cue.WEAK
    if words and words[0] in _LISTING | _NAMING and direct and first.dep_ != "pobj":
        return Cue.WEAK
    if first.dep_ == "dobj" and first.head.lemma_ == "include" and big in subjects(first.head):
        return Cue.STRONG if is_plural(big) and not determiner(big) else Cue.WEAK
    return Cue.NONE


def _general_last(big: Token, small: Token) -> Cue:
    others = [t for t in big.lefts if t.lower_ == "other"]
    if others and big.dep_ == "conj" and first_conjunct(small) == first_conjunct(big):
        return Cue.STRONG
    if others and big.left_edge.i and big.doc[big.left_edge.i - 1].pos_ == "CCONJ":
        return Cue.WEAK
    link = preposition_of(big)
    is_kind = link is not None and link.lower_ == "of" and link.head.lemma_ in _KINDS
    said = link.head if link is not None and is_kind else big
    if big.lemma_ in _KINDS or (determiner(said) not in ("a", "an") and not is_plural(said)):
        return Cue.NONE
    if said.dep_ == "attr" and small in subjects(said.head) and not is_denied(said.head, said):
        is_generic = determiner(small) in ("a", "an") and said.head.tag_ == "VBZ"
        return Cue.STRONG if is_generic or is_kind else Cue.WEAK
    if said.dep_ == "appos" and said.head == small and not is_plural(said):
        in_list = children(said, "conj", "appos") or small.dep_ in ("conj", "appos")
        return Cue.NONE if in_list else Cue.WEAK
    return Cue.NONE


def part_cue(part: Span, whole: Span) -> Cue:
    small, big = part.root, whole.root
    if is_denied(small) or small.dep_ == "compound":
        return Cue.NONE
    if big.head == small and big.dep_ in ("poss", "compound"):
        return Cue.WEAK
    link = preposition_of(big)
    if link is not None and link.lower_ == "of":
        if link.head == small or (link.head.i > small.i and link.head in small.conjuncts):
            # Neither "in front of the wall" nor "a wall of stone".
            is_counted = all(
                determiner(t) or is_plural(t) or t.dep_ == "conj" for t in (big, small)
            )
            return Cue.WEAK if is_counted else Cue.NONE
        verb = link.head.head
        if link.head.lemma_ in ("part", "component") and verb.lemma_ in ("be", "form"):
            return Cue.STRONG if small in subjects(verb) and not is_denied(verb) else Cue.NONE
    link, first = preposition_of(small), first_conjunct(small)
    if link is not None and link.lower_ == "with" and link.head == big:
        return Cue.NONE if determiner(small) == "the" else Cue.WEAK
    if link is not None and link.lower_ == "of" and link.head.lemma_ in ("consist", "compose"):
        verb = link.head
    elif first.dep_ == "dobj" and first.head.lemma_ in _HAVING:
        verb = first.head
    else:
        return Cue.NONE
    return Cue.WEAK if big in subjects(verb) and not is_denied(verb, first) else Cue.NONE
