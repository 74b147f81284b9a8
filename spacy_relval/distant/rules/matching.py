"""What the seeds say about the pairs of mentions in one parsed sentence."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from spacy.tokens import Doc, Span

from ...pipeline.noun_mentions import NAME, THING, listed_word, mention_keys
from ..seeds import wordnet as wn
from ..seeds.load import HYPERNYMY, PART_OF, Seeds
from . import attributes
from .cues import Cue, hypernymy_cue, part_cue

_WHOLES = {wn.ARTIFACT, wn.BODY, wn.ANIMAL, wn.PLANT, wn.OBJECT}
_BUILT = ("structure", "furniture", "vehicle", "container")
_VAGUE = frozenset(
    "part portion piece section rest remainder thing one example kind type sort form variety "
    "number lot set group series pair member unit whole use way other figure feature water side "
    "inside outside".split()
)


class Finding(NamedTuple):
    head: int
    tail: int
    """Numbers of the sentence's mentions."""
    label: str
    seeded: bool
    """Whether a seed matches, which is all that the thesis asks."""
    stated: bool | None
    """None where neither answer is safe to learn from."""


Said = tuple[str, bool, bool | None]
"""The last three fields of a `Finding`."""


class Keys(NamedTuple):
    own: tuple[str, ...]
    known: str
    """The one to look up in WordNet: for a term that it lacks ("outer wall"), the last word."""
    last: str


class Matcher:
    def __init__(self, seeds: Seeds, max_distance: int) -> None:
        self.seeds, self.max_distance = seeds, max_distance

    def __call__(self, doc: Doc) -> list[Finding]:
        """A nearby pair of `doc.ents` without a finding has no relation."""
        mentions = doc.ents
        keys = [self._keys(mention) for mention in mentions]
        findings = []
        for i, j in near_pairs([(m.start, m.end) for m in mentions], self.max_distance):
            ways = ((i, j), (j, i))
            given = [
                Finding(head, tail, label, True, True)
                for head, tail in ways
                for label in self._given(keys[head], keys[tail])
            ]
            if (
                given
                or keys[i].own[0] == keys[j].own[0]
                or NAME in (mentions[i].label_, mentions[j].label_)
            ):
                findings += given
                continue
            found = [
                Finding(head, tail, *said)
                for head, tail in ways
                for said in self._judge(mentions[head], mentions[tail], keys[head], keys[tail])
            ]
            if sum(finding.stated is True for finding in found) > 1:
                found = [finding._replace(stated=None) for finding in found]
            findings += found
        return findings

    def _given(self, heads: Keys, tails: Keys) -> list[str]:
        pairs = ((head, tail) for head in heads.own for tail in tails.own)
        return list(
            dict.fromkeys(name for pair in pairs for name in self.seeds.pairs.get(pair, ()))
        )

    def _keys(self, mention: Span) -> Keys:
        own = mention_keys(mention)
        senses = self.seeds.wordnet.senses if self.seeds.wordnet else {}
        last = own[0].rpartition(" ")[2]
        return Keys(own, next((key for key in own if key in senses), last), last)

    def _judge(self, head: Span, tail: Span, heads: Keys, tails: Keys) -> Iterator[Said]:
        word = listed_word(tails.own, self.seeds.words) if tail.label_ != THING else None
        if word:
            yield from self._attribute(head, tail, heads.known, word)
        if head.root.pos_ == tail.root.pos_ == "NOUN":
            yield from self._hypernymy(head, tail, heads.known, tails.known)
            if head.label_ == tail.label_ == THING:
                yield from self._part(head, tail, heads, tails)

    def _attribute(self, noun: Span, mention: Span, key: str, word: str) -> Iterator[Said]:
        label, wordnet = self.seeds.words[word], self.seeds.wordnet
        if noun.root.pos_ != "NOUN" or (
            noun.label_ == mention.label_ and noun.start < mention.start
        ):
            return
        is_modifier = mention.start < noun.start
        fits = attributes.fits(wordnet, label, key, is_modifier) if wordnet else True
        if any(noun.start <= token.i < noun.end for token in attributes.described(mention, label)):
            seeded = mention.root.dep_ in attributes.MODIFIERS and mention.root.head in noun
            yield label, seeded, fits
        elif fits is not False and attributes.may_describe(mention, noun):
            yield label, False, None

    def _hypernymy(self, general: Span, specific: Span, big: str, small: str) -> Iterator[Said]:
        if wordnet := self.seeds.wordnet:
            seeded = wordnet.is_hypernym(big, small, inherited=False)
            cue = hypernymy_cue(general, specific)
            if cue != Cue.NONE and wordnet.is_hypernym(big, small, inherited=True):
                yield HYPERNYMY, seeded, None if big in _VAGUE or small in _VAGUE else True
            elif cue == Cue.STRONG:
                yield HYPERNYMY, False, None
            elif seeded or cue == Cue.WEAK or _has_listing_word(general, specific):
                yield HYPERNYMY, seeded, False

    def _part(self, part: Span, whole: Span, parts: Keys, wholes: Keys) -> Iterator[Said]:
        seeds, wordnet, small, big = self.seeds, self.seeds.wordnet, parts.known, wholes.known
        if not wordnet and not seeds.parts:
            return
        seeded = not seeds.parts.isdisjoint((p, w) for p in parts.own for w in wholes.own)
        seeded = seeded or bool(wordnet and wordnet.is_part(small, big, inherited=False))
        cue = Cue.NONE if small in _VAGUE or big in _VAGUE else part_cue(part, whole)
        if cue == Cue.NONE:
            yield from [(PART_OF, True, False)] * seeded
            return
        stated: bool | None = seeded or (None if cue == Cue.STRONG else False)
        if wordnet:
            has_parts, is_known = is_whole(wordnet, big), big in wordnet.senses
            is_solid = not _WHOLES.isdisjoint(wordnet.files(small, 2))
            if seeded or wordnet.is_part(small, big, inherited=True):
                stated = (has_parts and is_solid) or None
            if parts.last in seeds.part_nouns and not stated and (has_parts or not is_known):
                stated = has_parts or None
            if whole.root.dep_ == "compound" and stated is not False:
                # A table leg is part of a table, but a cabriole leg is a kind of leg.
                is_built = parts.last in seeds.part_nouns and wordnet.is_under(big, _BUILT)
                stated = is_built or (None if seeded else False)
            if stated is False and not has_parts:
                return  # no near miss, but a pair like any other
        yield PART_OF, seeded, stated


def _has_listing_word(general: Span, specific: Span) -> bool:
    """A near miss, as in "sold prints and then other dealers came"."""
    if general.start < specific.start:
        between = general.doc[general.end : specific.start]
        return any(token.lower_ in ("such", "including", "like") for token in between)
    return any(token.lower_ == "other" for token in general.doc[specific.end : general.start])


def is_whole(wordnet: wn.WordNet, key: str) -> bool:
    """Whether a noun names a thing that has parts to point at."""
    return wordnet.is_mainly(key, _WHOLES) or wn.ARTIFACT in wordnet.files(key, 2)


def near_pairs(spans: Sequence[tuple[int, int]], max_distance: int) -> Iterator[tuple[int, int]]:
    """The numbers of the spans with at most this many tokens between them."""
    for i, (_, end) in enumerate(spans):
        for j in range(i + 1, len(spans)):
            if spans[j][0] - end > max_distance:
                break
            yield i, j
