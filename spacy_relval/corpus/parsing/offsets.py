"""From a corpus's character or token positions to checked Mentions."""

import unicodedata
from collections.abc import Sequence

from ...errors import RelvalError
from ...gold import UNTYPED
from ..record import BlankMentionError, Mention, Record
from .fields import show
from .grounding import find_occurrences

_BRACKETS = {"-LRB-": "(", "-RRB-": ")", "-LSB-": "[", "-RSB-": "]", "-LCB-": "{", "-RCB-": "}"}


def same_words(one: str, other: str) -> bool:
    """Whether two strings are equal but for spacing, letter case and how accents are stored."""
    one, other = (unicodedata.normalize("NFD", "".join(s.split())).casefold() for s in (one, other))
    return one == other


def char_mention(
    text: str, start: int, end: int, label: str | None, where: str, quoted: str | None = None
) -> Mention:
    """The mention at these offsets, less white space at its ends.

    `quoted` is the mention's text, where the file repeats it.
    """
    if not 0 <= start <= end <= len(text):
        raise RelvalError(
            f"{where}: offsets {start}-{end} are out of range for a text of {len(text)} characters"
        )
    found = text[start:end]
    if quoted is not None and not same_words(found, quoted):
        raise RelvalError(
            f"{where}: offsets {start}-{end} hold {show(found)}, not the mention {show(quoted)}"
        )
    if not found.strip():
        content = "only white space" if found else "empty"
        raise BlankMentionError(f"{where}: the mention at offsets {start}-{end} is {content}")
    start += len(found) - len(found.lstrip())
    return Mention(start, start + len(found.strip()), label or UNTYPED)


def set_words(record: Record, words: Sequence[str]) -> None:
    """Make a record one sentence, whose text is the words with a space between each two.

    The Penn Treebank's names for brackets become brackets again.
    """
    words = [_BRACKETS.get(word.upper(), word) for word in words]
    tokens, start = [], 0
    for word in words:
        tokens.append((start, start + len(word)))
        start += len(word) + 1
    record.text, record.tokens, record.sentence_starts = " ".join(words), tokens, [0]


def token_mention(record: Record, first: int, last: int, label: str | None) -> Mention:
    """The mention from token `first` to token `last`, both included."""
    tokens = record.tokens or []
    if not 0 <= first <= last < len(tokens):
        raise RelvalError(
            f"{record.where}: a mention from token {first} to token {last} is out of range "
            f"for {len(tokens)} tokens"
        )
    return char_mention(record.text, tokens[first][0], tokens[last][1], label, record.where)


def check_name(record: Record, mention: Mention, name: str | None) -> None:
    """Check a mention against its entity's name, which the text need not use."""
    found = record.text[mention.start : mention.end]
    if not name or same_words(found, name):
        return
    if find_occurrences(record.text, name) and not find_occurrences(found, name):
        raise RelvalError(f"{record.where}: the position of {show(name)} holds {show(found)}")
    record.notes["mentions whose text differs from their name"] += 1
