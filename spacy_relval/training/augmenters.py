"""Augmenters for `spacy train`."""

import random
from collections.abc import Callable, Iterator

from spacy.language import Language
from spacy.tokens import Doc, Span
from spacy.training import Example
from spacy.util import registry

from ..doc.results import set_proposals
from ..doc.triplets import Triplet, offsets
from ..doc.votes import PROPOSAL, Option, Vote
from ..gold import MENTIONS_KEY, gold_mentions, set_judged

_DENIALS = {
    **{
        be: [[be, "not"], [be, "not"], [be, "never"], [be, "no", "longer"]]
        for be in ("is", "are", "was", "were")
    },
    **{have: [[have, "no"]] for have in ("has", "have", "had")},
    "with": [["without"], ["with", "no"]],
}
_SWALLOWED = ("a", "an", "the")


@registry.augmenters("spacy_relval.deny.v1")
def deny(level: float = 0.5) -> Callable[[Language, Example], Iterator[Example]]:
    """Add, for this share of the English sentences that allow it, a copy that denies a triplet.
    Real text seldom says what a thing is not, so distant labels would never teach it."""

    def augment(nlp: Language, example: Example) -> Iterator[Example]:
        yield example
        gold = example.reference
        places = [(i, t) for t in gold._.triplets if (i := _link(t)) is not None]
        if places and random.random() < level:
            i, _ = random.choice(places)
            denied = _denied(gold, i, [t for place, t in places if place == i])
            yield Example(
                Doc(gold.vocab, [t.text for t in denied], [bool(t.whitespace_) for t in denied]),
                denied,
            )

    return augment


def _link(triplet: Triplet) -> int | None:
    """The first word between the mentions that can be negated."""
    first, second = triplet.mentions
    inside = {i for m in gold_mentions(first.doc) for i in range(m.start, m.end)}
    between = first.doc[first.end : second.start]
    return next((t.i for t in between if t.lower_ in _DENIALS and t.i not in inside), None)


def _denied(gold: Doc, i: int, triplets: list[Triplet]) -> Doc:
    """Only the denied pairs are judged in the copy: what the denial does to others is unknown."""
    new = random.choice(_DENIALS[gold[i].lower_])
    end = i + 1 + (new[-1] == "no" and gold[i + 1].lower_ in _SWALLOWED)
    words = [*(t.text for t in gold[:i]), *new, *(t.text for t in gold[end:])]
    spaces = [bool(t.whitespace_) for t in gold]
    doc = Doc(gold.vocab, words, [*spaces[:i], *[True] * len(new), *spaces[end:]])
    for token in doc:
        token.is_sent_start = token.i == 0

    def moved(span: Span) -> Span:
        shift = len(doc) - len(gold) if span.start >= end else 0
        return Span(doc, span.start + shift, span.end + shift, span.label)

    doc.spans[MENTIONS_KEY] = [moved(m) for m in gold_mentions(gold) if not i < m.end <= end]
    pairs = [(moved(t.head), moved(t.tail)) for t in triplets]
    set_judged(doc, pairs + [pair[::-1] for pair in pairs])
    votes = []
    for triplet, (head, tail) in zip(triplets, pairs, strict=True):
        first, second = sorted((head, tail), key=offsets)
        option = Option(triplet.label, first is tail, 0.0, False)
        votes.append(Vote(first, second, "denial", PROPOSAL, 1.0, (option,)))
    set_proposals(doc, "denial", votes)
    return doc


@registry.augmenters("spacy_relval.trim_final_stop.v1")
def trim_final_stop() -> Callable[[Language, Example], Iterator[Example]]:
    """Leave a text's final full stop out of the mention before it, unless the tokenizer keeps it
    on the word ("U.S."). CoNLL04 often has it inside, which teaches `ner` to find "Oslo."."""

    def augment(nlp: Language, example: Example) -> Iterator[Example]:
        gold = example.reference
        ents = list(gold.ents)
        ends_text = ents and ents[-1].end == len(gold) and ents[-1].text != "."
        if not ends_text or example.predicted[-1].text != ".":
            yield example
            return
        words, spaces = [t.text for t in gold], [bool(t.whitespace_) for t in gold]
        if words[-1] != ".":
            words[-1:], spaces[-1:] = [words[-1][:-1], "."], [False, spaces[-1]]
        trimmed = Doc(gold.vocab, words, spaces)
        trimmed.ents = [Span(trimmed, e.start, min(e.end, len(words) - 1), e.label) for e in ents]
        yield Example(example.predicted, trimmed)

    return augment
