"""The one pass over the text: a shard of documents to its sentences, with the seeds' findings."""

import hashlib
import random
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from spacy.language import Language
from spacy.tokens import Span

from ..corpus.raw_text.paragraphs import Tokens, as_doc, sentences
from ..pipeline.loading import files_of
from ..pipeline.noun_mentions import NounMentions, mention_keys
from ..schema.names import letters
from ..sharding.shards import Work, digest
from .parser import NounForms, load_parser
from .rules.matching import Finding, Matcher, near_pairs
from .rules.screening import Screen
from .seeds.load import Seeds
from .seeds.wordnet import ARTIFACT

SHARD_CHARACTERS = 300_000


@dataclass(frozen=True)
class LabelJob:
    seeds: Seeds
    parser: str
    max_distance: int
    max_words: int

    def fingerprint(self) -> str:
        settings = self.max_distance, self.max_words
        return digest("label", self.seeds.fingerprint(), files_of(self.parser), settings)

    def start(self) -> Work:
        nlp, finder = load_parser(self.parser)
        seeds, forms = self._prepare(nlp, finder)
        screen = Screen(seeds, finder, forms, self.max_distance)
        matcher = Matcher(seeds, self.max_distance)

        def parse(chosen: Sequence[Tokens]) -> list[dict[str, Any]]:
            return [
                sentence_row(doc[:], matcher(doc))
                for doc in nlp.pipe((as_doc(nlp, tokens) for tokens in chosen), batch_size=64)
                if any(near_pairs([(m.start, m.end) for m in doc.ents], self.max_distance))
            ]

        def work(texts: list[str]) -> dict[str, Any]:
            counts: Counter[str] = Counter()
            with nlp.memory_zone():  # or spaCy would keep every word that it ever met
                chosen, others = list[Tokens](), list[Tokens]()
                for tokens in sentences(nlp, texts, self.max_words, counts):
                    (chosen if screen([word for word, _ in tokens]) else others).append(tokens)
                counts["can match"] += len(chosen)
                rows = parse(chosen)
                # Negatives come from the parsed sentences, and from others only if those are few.
                labelled = sum(any(stated for *_, stated in row["findings"]) for row in rows)
                wanted = min(len(others), max(0, 2 * labelled - len(rows)))
                rows += parse(random.Random(0).sample(others, wanted))
                counts["parsed"] += len(chosen) + wanted
            return {"counts": counts, "sentences": rows}

        return work

    def mention_finder(self) -> Language:
        """A pipeline that finds in raw text the mentions that labelling does."""
        nlp, finder = load_parser(self.parser, parse=False)
        nlp.add_pipe("relation_sentencizer", "sentencizer", first=True)
        self._prepare(nlp, finder)
        return nlp

    def _prepare(self, nlp: Language, finder: NounMentions) -> tuple[Seeds, NounForms]:
        """Give the finder its lexicon. A seed written in the plural matches the singular too."""
        forms = NounForms(nlp)

        def spellings(key: str) -> list[str]:
            opening, space, last = key.rpartition(" ")
            return [opening + space + form for form in forms.of(last)]

        pairs: dict[tuple[str, str], list[str]] = {}
        for (head, tail), labels in self.seeds.pairs.items():
            for pair in ((h, t) for h in spellings(head) for t in spellings(tail)):
                pairs[pair] = list(dict.fromkeys([*pairs.get(pair, ()), *labels]))
        seeds = replace(self.seeds, pairs=pairs)
        set_lexicon(finder, seeds)
        return seeds, forms


def sentence_row(sentence: Span, findings: list[Finding]) -> dict[str, Any]:
    first = sentence.start
    return {
        "key": hashlib.sha256(letters(sentence.text).encode()).hexdigest()[:24],
        "words": [token.text for token in sentence],
        "spaces": [int(bool(token.whitespace_)) for token in sentence[:-1]] + [0],
        "mentions": [
            [m.start - first, m.end - first, m.label_, mention_keys(m)[0]] for m in sentence.ents
        ],
        "findings": findings,
    }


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
