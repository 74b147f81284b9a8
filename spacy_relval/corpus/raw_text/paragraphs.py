"""Raw documents as sentences for a parser: unwrapped, and within a limit of length."""

from collections import Counter
from collections.abc import Iterable, Iterator

from spacy.language import Language
from spacy.tokens import Doc

from ...doc.plain import Plain
from ...doc.sentences import Sentences
from .limits import has_endless_word

Tokens = list[tuple[str, bool]]
"""Each token, and whether a space follows it."""


def sentences(
    nlp: Language, texts: Iterable[str], max_words: int, counts: Counter[str]
) -> Iterator[Tokens]:
    """Those within the limit. What it meets is added to `counts`."""
    for text in texts:
        counts["documents"] += 1
        plain = Plain(text, nlp.lang or "xx")
        for start, end in plain.blocks:
            words = plain.text[start:end].split()
            counts["words"] += len(words)
            if has_endless_word(nlp, words):
                counts["unreadable"] += 1
            elif words:
                for sentence in Sentences(nlp.tokenizer(" ".join(words))):
                    counts["sentences"] += 1
                    tokens = [(token.text, bool(token.whitespace_)) for token in sentence]
                    tokens[-1] = tokens[-1][0], False
                    if (
                        sum(space for _, space in tokens) < max_words
                        and len(tokens) <= 4 * max_words
                    ):
                        counts["short"] += 1
                        yield tokens


def as_doc(nlp: Language, tokens: Tokens) -> Doc:
    words, spaces = map(list, zip(*tokens, strict=True))
    return Doc(nlp.vocab, words, spaces, sent_starts=[i == 0 for i in range(len(words))])
