"""The blocks that a text's lines form: paragraphs, headings, list items and table rows."""

import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from functools import cache
from itertools import pairwise
from typing import NamedTuple

from spacy.util import get_lang_class

LINE_ENDS = "\n\r\f\v\x85\u2028\u2029"
_PARAGRAPH_END = "\u2029"
_LINE = re.compile(rf"([^{LINE_ENDS}]*)(?:\r\n|[{LINE_ENDS}]|$)\f?")
"""A page break after a line's end makes no blank line."""
_INDENT = re.compile(r"[\s\ufeff]*(?:>(?!\s*\d)\s*)*")
_RULE = re.compile(r"[-=*_~+|:\s]{3,}|(?:```|~~~)[`~\w+-]*|[-=]*")
_HEADING = re.compile(r"(#{1,6}|={2,6})\s+")
_BULLET = re.compile(r"(?:[-*+\u2013]\s+(?:\[[ xX]\]\s+)?|[•◦▪▫‣⁃●○■□·✓✔➢➤►\uf0b7]\s*)(?=\S)")
_NUMBER = re.compile(r"\(?(\d{1,3}(?:\.\d{1,2})*|[a-z]|[ivx]{2,4}|[A-Z](?=\)))[.)]\s+(?=\S)")
_FRONT_MATTER = re.compile(r"\ufeff?---\s+[\w-]+:.*?[\r\n]---", re.DOTALL)
_KEY = re.compile(r"[\w-]+:\s")
_BOLD = re.compile(r"(\*\*|__)([^\s*_][^*_]*)\1")
_LONGEST_TITLE = 10
"""In words."""

PARAGRAPH, HEADING, ITEM, ROW = "paragraph", "heading", "item", "row"


class Block(NamedTuple):
    kind: str
    opening: int
    """Where its bullet, number or `#` starts."""
    start: int
    end: int


def blocks(text: str, lang: str = "en") -> Iterator[Block]:
    """In text order. Only white space, marks of quotation and rules lie between them."""
    run: list[Block] = []
    front_matter, is_in_table = _FRONT_MATTER.match(text), False
    for line in _LINE.finditer(text):
        if front_matter and _KEY.match(text, line.start(), front_matter.end()):
            yield from _joined(text, run, lang)
            run = []
        opening = _INDENT.match(text, line.start(), line.end(1)).end()  # type: ignore[union-attr]
        content = text[opening : line.end(1)].rstrip()
        if not (is_rule := _RULE.fullmatch(content)):
            is_in_table = is_in_table and "|" in content
            kind, marker = (ROW, 0) if is_in_table else _kind(content, text, run)
            run.append(Block(kind, opening, opening + marker, opening + len(content)))
        elif is_in_table := "|" in content:  # under its header, a table needs no outer bars
            run[-1:] = [above._replace(kind=ROW) for above in run[-1:]]
        if is_rule or text.startswith(_PARAGRAPH_END, line.end(1)):
            yield from _joined(text, run, lang)
            run = []
    yield from _joined(text, run, lang)


class LeadIn(NamedTuple):
    start: int
    end: int
    """Of a block that another introduces."""
    place: int
    """A character of the sentence that does so."""


def lead_ins(text: str, found: Iterable[Block]) -> Iterator[LeadIn]:
    """A block that ends in a colon introduces the next, or all of a list; a table's first row
    introduces the others."""
    place: int | None = None
    for above, block in pairwise(found):
        if place is None or block.kind != above.kind or block.kind not in (ITEM, ROW):
            is_header = above.kind == block.kind == ROW
            has_colon = text[above.start : above.end].rstrip("*_").endswith((":", "："))
            place = above.end - 1 if is_header or has_colon else None
        if place is not None:
            yield LeadIn(block.opening, block.end, place)


def _kind(line: str, text: str, above: Sequence[Block]) -> tuple[str, int]:
    """A line's kind, and the length of its marker."""
    if found := _HEADING.match(line):
        return HEADING, found.end()
    if found := _BULLET.match(line):
        return ITEM, found.end()
    if line.count("|") > 1 or "\t" in line and above and above[-1].kind == ROW:
        return ROW, 0
    if found := _NUMBER.match(line):
        # A wrapped sentence can have a number at a line's start: "at the age of⏎45. Then".
        is_free = not above or above[-1].kind != PARAGRAPH or text[above[-1].end - 1] in ".:!?;"
        if is_free or found[1] in ("1", "a", "i") or above[0].kind == ITEM:
            return ITEM, found.end()
    return PARAGRAPH, 0


def _joined(text: str, lines: Sequence[Block], lang: str) -> Iterator[Block]:
    """Lines with no blank one between them, with the wrapped ones joined."""
    if len(lines) < 2:
        yield from lines
        return
    words, stop_words = [text[line.start : line.end] for line in lines], _stop_words(lang)
    is_list = len(lines) > 2 and all(_is_phrase(line, stop_words) for line in words)
    block = lines[0]
    for i, line in enumerate(lines[1:], 1):
        opens = block == lines[i - 1] or words[i - 2].endswith((".", "!", "?"))
        is_title = opens and _is_title(words[i - 1], words[i], stop_words)
        if is_list or is_title or line.kind != PARAGRAPH or block.kind in (HEADING, ROW):
            yield block
            block = line
        else:
            block = block._replace(end=line.end)
    yield block


def _is_phrase(line: str, stop_words: Collection[str]) -> bool:
    words = line.split()
    is_closed = line[-1].isalnum() and words[-1] not in stop_words
    return line[0].isupper() and is_closed and len(words) <= _LONGEST_TITLE


def _is_title(line: str, below: str, stop_words: Collection[str]) -> bool:
    """Whether a line with no marker stands by itself. In doubt it doesn't, since a sentence that
    is cut in two can lose its denial."""
    if bold := _BOLD.fullmatch(line):
        return _is_phrase(bold[2], stop_words) and below.lstrip("*_")[:1].isupper()
    if not (below[0].isupper() and _is_phrase(line, stop_words)):
        return False
    first = below.split()[0]
    if first != "I" and first == first.capitalize() and first.lower() in stop_words:
        return True
    in_capitals = all(word[0].isupper() or word in stop_words for word in line.split())
    return in_capitals and len(below) >= max(30, 2 * len(line))


@cache
def _stop_words(lang: str) -> Collection[str]:
    try:
        return get_lang_class(lang).Defaults.stop_words
    except ImportError:
        return ()
