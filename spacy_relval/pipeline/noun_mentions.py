"""`relation_mentions`: common nouns, listed words and fixed terms as a Doc's entities."""

import json
import re
import unicodedata
from collections.abc import Collection, Container, Iterable, Iterator, Mapping
from functools import lru_cache

import regex
from spacy.tokens import Doc, Span, Token

from ..errors import RelvalError
from .serialization import Files, SavedAsFiles, State

THING, NAME = "THING", "NAME"
_WORD = regex.compile(r"[\p{L}\p{M}\p{N}]+[+#]*")
_NOMINAL = ("NOUN", "PROPN", "ADJ", "NUM", "X")
_NEVER_FIRST = ("CCONJ", "DET", "ADP", "NUM", "PRON", "AUX")
_JOINERS = ("-", "\u2010", "\u2011", ".", "'", "\u2019", "&", "/", "_", "+")


@lru_cache(100_000)
def term_key(text: str) -> str:
    """A term without its letter case, hyphens and other punctuation. C++ and C# stay apart."""
    return " ".join(_WORD.findall(unicodedata.normalize("NFKC", text).casefold()))


def mention_keys(mention: Span) -> tuple[str, ...]:
    """With its last word as a lemma, and then as it is written, if that differs."""
    last = mention[-1]
    opening = mention[:-1].text_with_ws if len(mention) > 1 else ""
    written, lemma = (term_key(opening + word) for word in (last.text, last.lemma_ or last.text))
    return (lemma, written) if lemma != written else (written,)


def listed_word(keys: Iterable[str], words: Container[str]) -> str | None:
    """The entry of a word list for one of these keys. "-shaped" is one for "egg shaped"."""
    entries = (e for key in keys for e in (key, "-" + key.partition(" ")[2]))
    return next((entry for entry in entries if entry in words), None)


def prefixes(terms: Iterable[str]) -> set[str]:
    """What the terms of several words start with."""
    return {term[: gap.start()] for term in terms for gap in re.finditer(" ", term)}


class NounMentions(SavedAsFiles):
    def __init__(self, name: str) -> None:
        self.name = name
        self.set_lexicon({})

    def set_lexicon(
        self,
        words: Mapping[str, str],
        terms: Iterable[str] = (),
        given: Iterable[str] = (),
        names: bool = False,
    ) -> None:
        """`words` maps listed words to their types, and `terms` are common nouns of several words.
        `given` terms may be of any kind. With `names`, each run of proper nouns is a mention."""
        self.names = names
        self.words, self.terms, self.given = dict(words), set(terms), set(given)
        self._prefixes = prefixes([*self.words, *self.terms, *self.given])

    def add_lexicon(self, other: NounMentions) -> None:
        terms, given = self.terms | other.terms, self.given | other.given
        self.set_lexicon(self.words | other.words, terms, given, self.names or other.names)

    @property
    def labels(self) -> tuple[str, ...]:
        return (THING, *sorted(set(self.words.values())), *[NAME] * self.names)

    def __call__(self, doc: Doc) -> Doc:
        if len(doc) and not doc.has_annotation("POS"):
            raise RelvalError(f"{self.name} needs parts of speech: put it behind a tagger")
        found, i = [], 0
        while i < len(doc):
            mention = self._at(doc, i)
            found += [mention] if mention is not None else []
            i = mention.end if mention is not None else i + 1
        doc.set_ents(found)
        return doc

    def _at(self, doc: Doc, start: int) -> Span | None:
        first = doc[start]
        if not term_key(first.text):
            return None
        is_joined = start + 2 < len(doc) and doc[start + 1].text == "-" and not first.whitespace_
        if is_joined and (kind := self.words.get("-" + doc[start + 2].lower_)):
            return Span(doc, start, start + 3, kind)
        name_end = start
        while self.names and name_end < len(doc) and doc[name_end].pos_ == "PROPN":
            name_end += 1
        for span in reversed(list(self._openings(doc, start))):
            if span.end >= name_end and (kind := self._type(span)):
                return Span(doc, start, span.end, kind)
        return Span(doc, start, name_end, NAME) if name_end > start else None

    def _openings(self, doc: Doc, start: int) -> Iterator[Span]:
        """The spans from `start` on that could be a term, shortest first."""
        for end in range(start + 1, len(doc) + 1):
            if term_key(doc[end - 1].text):
                yield doc[start:end]
                if term_key(doc[start:end].text) not in self._prefixes:
                    return
            elif doc[end - 1].text not in _JOINERS and doc[end - 1].text.strip(" \r\n"):
                return

    def _type(self, span: Span) -> str | None:
        keys, last = mention_keys(span), span[-1]
        is_name = any(map(_is_capitalised, span))
        listed = keys if last.pos_ == "NOUN" else keys[-1:]
        describes = last.pos_ not in ("VERB", "ADP", "ADV") or last.text.endswith(("ed", "ing"))
        word = next((key for key in listed if key in self.words), None)
        if word and describes and not is_name:
            return self.words[word]
        if not self.given.isdisjoint(keys) and (len(span) > 1 or last.pos_ in _NOMINAL):
            return NAME if is_name or last.pos_ == "PROPN" else THING
        if last.pos_ != "NOUN" or is_name or not any(map(str.isalpha, last.text)):
            return None
        is_term = not self.terms.isdisjoint(keys) and span[0].pos_ not in _NEVER_FIRST
        return THING if len(span) == 1 or is_term else None

    def _save(self, parts: Collection[str]) -> tuple[State, Files]:
        lexicon = {"words": self.words, "terms": sorted(self.terms), "given": sorted(self.given)}
        content = json.dumps(lexicon | {"names": self.names}).encode()
        return {}, {"lexicon.json": content} if "model" in parts else {}

    def _load(self, parts: Collection[str], state: State, files: Files) -> None:
        if "model" in parts:
            self.set_lexicon(**json.loads(files["lexicon.json"]))


def _is_capitalised(token: Token) -> bool:
    """A sentence's first word has a capital anyway, so it counts only if the next has one too."""
    if not token.text[:1].isupper():
        return False
    i, doc = token.i, token.doc
    while i and not doc[i].is_sent_start and (doc[i - 1].is_left_punct or doc[i - 1].is_space):
        i -= 1
    if i and not doc[i].is_sent_start and "\n" not in doc[i].text:
        return True
    return token.i + 1 < len(doc) and doc[token.i + 1].text[:1].isupper()
