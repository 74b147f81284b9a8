"""The words and terms that the seeds make mentions of."""

from ...pipeline.noun_mentions import NounMentions
from .load import Seeds
from .wordnet import ARTIFACT


def set_lexicon(finder: NounMentions, seeds: Seeds) -> None:
    """A listed word is a mention of its own, so "stone wall" and "red flower" are no terms. A
    fixed name that WordNet knows for something not man-made stays one: "black hole"."""
    wordnet, words = seeds.wordnet, seeds.words

    def hides_a_word(term: str) -> bool:
        *modifiers, noun = term.split()
        if words.keys().isdisjoint(modifiers) and " ".join(modifiers) not in words:
            return noun in words and not (wordnet and term in wordnet.senses)
        return not (wordnet and term in wordnet.senses) or wordnet.is_mainly(noun, [ARTIFACT])

    known = {*(wordnet.senses if wordnet else ()), *(key for pair in seeds.parts for key in pair)}
    finder.set_lexicon(
        {word: label.upper() for word, label in words.items()},
        (term for term in known if " " in term and not hides_a_word(term)),
        (key for pair in seeds.pairs for key in pair),
        names=bool(seeds.pairs),
    )
