"""Who is said to do what, in a parse with the labels of spaCy's English pipelines."""

from collections.abc import Iterator

from spacy.tokens import Token

_DOUBTS = frozenset("would could might should may if unless whether never no neither nor".split())


def children(token: Token, *deps: str) -> list[Token]:
    return [child for child in token.children if child.dep_ in deps]


def first_conjunct(token: Token) -> Token:
    while token.dep_ == "conj":
        token = token.head
    return token


def with_conjuncts(token: Token) -> Iterator[Token]:
    """A word and those listed after it."""
    yield token
    for child in children(token, "conj"):
        yield from with_conjuncts(child)


def subjects(verb: Token) -> list[Token]:
    """Also through "which", a participle and a verb that this one is joined to."""
    found = children(verb, "nsubj", "nsubjpass")
    if verb.dep_ in ("acl", "relcl") and all(t.tag_ in ("WDT", "WP") for t in found):
        return [verb.head]
    if not found and verb.dep_ in ("conj", "advcl") and verb.head.pos_ in ("VERB", "AUX"):
        return subjects(verb.head)
    return [each for token in found for each in with_conjuncts(token)]


def is_denied(*tokens: Token) -> bool:
    """Whether any of these words is negated or only supposed."""
    return any(c.dep_ == "neg" or c.lower_ in _DOUBTS for t in tokens for c in t.children)


def preposition_of(token: Token) -> Token | None:
    """The preposition whose object this word, or the list that it is in, is."""
    first = first_conjunct(token)
    return first.head if first.dep_ == "pobj" else None


def is_plural(token: Token) -> bool:
    return token.tag_ == "NNS"


def determiner(token: Token) -> str:
    """ "" if there is none."""
    return next((child.lower_ for child in children(token, "det", "poss")), "")
