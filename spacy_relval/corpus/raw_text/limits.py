"""The texts that are refused before spaCy's tokenizer sees them."""

from collections.abc import Iterable

from spacy.language import Language
from spacy.tokenizer import Tokenizer

from ...errors import BadDocumentError

LONGEST_WORD = 5000
"""Characters without a space. The tokenizer's time grows with the square of such a run."""


def has_endless_word(nlp: Language, words: Iterable[str]) -> bool:
    """The tokenizers of languages without spaces have no such limit."""
    return isinstance(nlp.tokenizer, Tokenizer) and any(len(w) > LONGEST_WORD for w in words)


def check_size(nlp: Language, text: str, what: str) -> None:
    if len(text) > nlp.max_length:
        raise BadDocumentError(
            f"{what} has {len(text):,} characters, and the limit is {nlp.max_length:,}; split it"
        )
    check_words(nlp, text, what)


def check_words(nlp: Language, text: str, what: str) -> None:
    if has_endless_word(nlp, text.split()):
        raise BadDocumentError(
            f"{what} has {max(map(len, text.split())):,} characters in a row without a space, "
            f"and the limit is {LONGEST_WORD:,}"
        )
