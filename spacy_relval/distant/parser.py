"""The spaCy pipeline that supplies tags, lemmas and parses, and the mention finder made of it."""

from functools import lru_cache
from typing import cast

from spacy.language import Language
from spacy.pipeline import Lemmatizer
from spacy.tokens import Doc
from spacy.vocab import Vocab

from ..errors import RelvalError
from ..pipeline.loading import is_pipeline, load_pipeline
from ..pipeline.noun_mentions import NounMentions, term_key

DEFAULT_PARSER = "en_core_web_sm"


def check_parser(name: str) -> None:
    if not is_pipeline(name):
        raise RelvalError(
            f"The parser {name!r} is not installed: run `python -m spacy download {name}`, "
            "or give a pipeline's folder as --parser"
        )


def load_parser(name: str, parse: bool = True) -> tuple[Language, NounMentions]:
    """With `relation_mentions` in the place of its `ner`. Without `parse`, it only tags."""
    check_parser(name)
    nlp = load_pipeline(name, exclude=["ner", "senter", *"parser".split() * (not parse)])
    if parse and not any("token.dep" in nlp.get_pipe_meta(n).assigns for n in nlp.pipe_names):
        raise RelvalError(f"{name} has no dependency parser; {DEFAULT_PARSER} has one")
    return nlp, cast(NounMentions, nlp.add_pipe("relation_mentions"))


class NounForms:
    """What a word could be as a noun's key, without tagging its sentence."""

    def __init__(self, nlp: Language) -> None:
        self.lemmatizer = next((p for _, p in nlp.pipeline if isinstance(p, Lemmatizer)), None)
        """One of rules or tables. A trained one needs the sentence."""
        self._vocab = Vocab()
        self.of = lru_cache(100_000)(self._of)

    def _of(self, word: str) -> tuple[str, ...]:
        forms = [word]
        if self.lemmatizer is not None:
            with self._vocab.memory_zone():
                doc = Doc(self._vocab, [word.lower()], pos=["NOUN"], morphs=["Number=Plur"])
                self.lemmatizer.cache.clear()
                forms += self.lemmatizer.lemmatize(doc[0])
                self.lemmatizer.cache.clear()
        return tuple(dict.fromkeys(map(term_key, forms)))
