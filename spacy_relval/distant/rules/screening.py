"""Whether a sentence can match any seed, told from its words alone, before it is parsed."""

from collections.abc import Collection, Iterator, Sequence

from ...pipeline.noun_mentions import NounMentions, prefixes, term_key
from ..parser import NounForms
from ..seeds.load import Seeds
from .cues import HYPERNYM_WORDS, PART_WORDS
from .matching import is_whole

_FUNCTION_WORDS = frozenset(
    "a an as at be by do go he i in is it its me no of on or so the to was who will are has have "
    "his may can might there then".split()
)
"""WordNet has each of these, or what passes for its singular, as a noun."""


class Screen:
    """Its time follows the sentence's length, whatever the number of seeds."""

    def __init__(self, seeds: Seeds, finder: NounMentions, forms: NounForms, distance: int) -> None:
        self.seeds, self.forms, self.distance = seeds, forms, distance
        self.given = finder.given
        self.terms = {*seeds.words, *finder.terms, *finder.given, *seeds.part_nouns}
        self.terms.update(key for pair in seeds.parts for key in pair)
        self.terms.update(seeds.wordnet.senses if seeds.wordnet else ())
        self.prefixes = prefixes(self.terms)

    def __call__(self, words: Sequence[str]) -> bool:
        if self.forms.lemmatizer is None:
            return True
        found = list(self._terms(words))
        if any(key in self.seeds.words for _, _, key in found):
            return True
        lower = [word.lower() for word in words]
        if any("-" + word in self.seeds.words for word in lower):
            return True
        for i, (_, end, one) in enumerate(found):
            for j in range(i + 1, len(found)):
                start, _, other = found[j]
                if start - end > self.distance:
                    break
                if start >= end and self._related(one, other, lower[end:start]):
                    return True
        return False

    def _terms(self, words: Sequence[str]) -> Iterator[tuple[int, int, str]]:
        for start, word in enumerate(words):
            opening = ""
            for end in range(start + 1, len(words) + 1):
                if not (written := term_key(words[end - 1])):
                    if opening:
                        continue
                    break
                for form in self.forms.of(words[end - 1]):
                    key = opening + form
                    is_noun = opening or word.lower() not in _FUNCTION_WORDS
                    if key in self.terms and (is_noun or key in self.given):
                        yield start, end, key
                if opening + written not in self.prefixes:
                    break
                opening += written + " "

    def _related(self, one: str, other: str, between: Collection[str]) -> bool:
        seeds, wordnet = self.seeds, self.seeds.wordnet
        for head, tail in ((one, other), (other, one)):
            if (head, tail) in seeds.pairs or (head, tail) in seeds.parts:
                return True
            if wordnet and head != tail:
                may_have = not between or not PART_WORDS.isdisjoint(between)
                if wordnet.is_hypernym(head, tail, not HYPERNYM_WORDS.isdisjoint(between)):
                    return True
                if wordnet.is_part(head, tail, may_have):
                    return True
                if may_have and head in seeds.part_nouns and is_whole(wordnet, tail):
                    return True
        return False
