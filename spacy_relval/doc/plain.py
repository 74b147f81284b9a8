"""A text as a reader takes it in: unwrapped, without markup, and with a map back to the source."""

import html
import unicodedata
from array import array
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Sequence
from functools import cache

import regex
from spacy.tokens import Doc, Span
from spellchecker import SpellChecker

from .layout import HEADING, LINE_ENDS, Block, blocks

_IN_FULL = {
    spell(short): spell(full)
    for spell in (str.lower, str.capitalize)
    for short, full in {
        **{"fig": "figure", "figs": "figures", "tab": "table", "eq": "equation"},
        **{"vol": "volume", "chap": "chapter", "approx": "approximately"},
    }.items()
}
"""Before a number these are never the words that a mention finder takes them for."""
_WRAP = rf"[ \t]*[{LINE_ENDS}]\s*(?:>(?!\s*\d)\s*)*"
_UNSEEN = r"\x00-\x08\x0e-\x1b\x7f\u200b\ufeff"
_INLINE = regex.compile(
    rf"""
      (?P<hyphen> (?<=(?P<left>[\p{{L}}\p{{N}}]{{1,40}})) [-\u2010] {_WRAP}
                  (?=(?P<right>[\p{{L}}\p{{N}}]{{1,40}})) )
    | (?P<nothing> \u00ad (?:{_WRAP})? | \x1b\[[\d;]{{0,20}}m | [{_UNSEEN}]
        | (?<=\p{{Han}}) {_WRAP} (?=\p{{Han}})
        | (?<![\w*]) \*{{2,3}} (?=[^\s*]) | (?<=[^\s*]) \*{{2,3}} (?![\w*])
        | !?\[ (?=[^\[\]]{{1,300}}\]\() | \]\( (?:[^()\s]|\([^()\s]{{0,200}}\)){{0,2000}}+
          (?:\ "[^"]{{0,200}}")? \)
        | </?(?:b|i|u|em|strong|code|mark|span|a)(?:\ [\w-]+=[^<>]{{0,500}})?>
        | \\ (?=[*_`\#\[\]|]) )
    | (?P<paired> (?<![\w*`\\]) (?P<mark>[*`]|_{{1,3}}) (?=[^\s*_`])
                  (?=[^*`]{{1,300}}?(?<=[^\s_\\]) (?P<closing>(?P=mark)) (?![\w`])) )
    | (?P<short> \b(?P<stem>\L<short>)\. (?=\s?[A-Z]?\d) | \b(?P<stem>[Aa]pprox)\.(?=\s) )
    | (?P<entity> &(?:[a-zA-Z]{{2,8}}|\#\d{{1,7}}|\#x[0-9a-fA-F]{{1,6}}); )
    | (?P<space> {_WRAP} | \s{{2,}} | [^\S ] | <br\ ?/?> )
    | (?P<accented> \p{{L}} [\u0300-\u036f]+ )
    | (?P<surrogate> [\ud800-\udfff] )
    """,
    regex.VERBOSE,
    short=list(_IN_FULL),
)
_MAY_CHANGE = regex.compile(
    rf"[^\S ]|  |[*_`\]<&\\\u00ad\u0300-\u036f\ud800-\udfff{_UNSEEN}]|\.\s?[A-Z]?\d|x\."
)
"""A quick look that spares most sentences `_INLINE`."""
_BREAK = regex.compile(rf"[{LINE_ENDS}\u00ad]")
_CLOSED = regex.compile(r"[\p{Terminal_Punctuation}…][\p{P}`]{0,8}$", regex.REVERSE)
_BEFORE_A_GAP = {"and", "or", "nor", "to", "und", "oder"}
"""As in "pre- and post-war"."""
_SECOND_HALF = regex.compile(r".+(ed|ing)|born|built|era|free|like|made|style|wide|.{6,}")
"""After a capital, these make a compound ("Oslo-based"), and others one name ("Nor-vane")."""

Edit = tuple[int, int, str]


class Plain:
    """Its blocks are joined by a space, and one that ends in a word gets a full stop."""

    def __init__(self, source: str, lang: str = "en") -> None:
        found = list(blocks(source, lang))
        parts, done = [], 0
        starts, ends = array("i"), array("i")
        for start, end, new in _edits(source, found, lang):
            parts += [source[done:start], new]
            starts.extend([*range(done, start), *[start] * len(new)])
            ends.extend([*range(done + 1, start + 1), *[end] * len(new)])
            done = end
        self.text = "".join([*parts, source[done:]])
        self._starts: Sequence[int] = range(len(source))
        self._ends: Sequence[int] = range(1, len(source) + 1)
        if parts:
            self._starts = starts + array("i", self._starts[done:])
            self._ends = ends + array("i", self._ends[done:])
        self.blocks = {self.from_source(block.start, block.end): block for block in found}
        """Under their offsets in `text`."""

    def from_source(self, start: int, end: int) -> tuple[int, int]:
        """Where a stretch of the source stands in `text`; empty if it is all markup."""
        low = bisect_right(self._ends, start)
        return low, max(low, bisect_left(self._starts, end))

    def to_source(self, start: int, end: int) -> tuple[int, int]:
        """The offsets in the source of a stretch of `text` that is not empty."""
        return self._starts[start], self._ends[end - 1]


def plain_name(name: str, lang: str = "en") -> str:
    """A mention's words. Unlike a text, it has no blocks."""
    return _edited(name, _inline(name, 0, len(name), lang))


def unwrapped(name: str, lang: str = "en") -> str:
    """A mention on one line, to show. What looks like markup stays: `__init__` is not `init`."""
    edits = _inline(name, 0, len(name), lang)
    return _edited(name, (edit for edit in edits if _BREAK.search(name, edit[0], edit[1])))


def _edited(name: str, edits: Iterable[Edit]) -> str:
    parts, done = [], 0
    for start, end, new in edits:
        parts += [name[done:start], new]
        done = end
    return "".join([*parts, name[done:]]).strip() or name


def _edits(source: str, found: Sequence[Block], lang: str) -> Iterator[Edit]:
    done = 0
    for i, block in enumerate(found):
        if done < block.start:
            yield done, block.start, " " * bool(i)
        done = block.end
        if block.kind == HEADING:
            done = block.start + len(source[block.start : done].rstrip("#= \t"))
        yield from _inline(source, block.start, done, lang)
        is_open = not _CLOSED.search(source[max(block.start, done - 9) : done])
        if len(found) > 1 and is_open and not source.endswith("|", 0, done):
            yield done, done, "."
    if done < len(source):
        yield done, len(source), ""


def _inline(source: str, start: int, end: int, lang: str) -> Iterator[Edit]:
    if not _MAY_CHANGE.search(source, start, end):
        return
    edits: list[Edit] = []
    closings: set[tuple[int, int]] = set()
    for found in _INLINE.finditer(source, start, end):
        if found["hyphen"]:
            new = _joint(found["left"], found["right"], lang)
        elif found["short"]:
            new = _IN_FULL[found["stem"]] + " " * (not source[found.end()].isspace())
        elif found["accented"]:
            new = unicodedata.normalize("NFC", found[0])
        elif found["entity"]:
            new = html.unescape(found[0])
        else:
            new = " " if found["space"] else "\ufffd" if found["surrogate"] else ""
        if found["paired"]:
            closings.add(found.span("closing"))
        edits.append((found.start(), found.end(), new))
    for edit in sorted([*edits, *((*span, "") for span in closings)]):
        if edit[0] >= start:
            yield edit
            start = edit[1]


def _joint(left: str, right: str, lang: str) -> str:
    """What stands for a hyphen at a line's end: "gran-ite" loses it, and "egg-shaped" doesn't."""
    words = _dictionary(lang)
    if not (left.isalpha() and right.isalpha()) or left.isupper() != right[0].isupper():
        return "-"
    if left + right in words:
        return ""
    if right in _BEFORE_A_GAP:
        return "- "
    is_name = left[0].isupper() and not _SECOND_HALF.fullmatch(right)
    return "-" if left in words and right in words and not is_name else ""


@cache
def _dictionary(lang: str) -> SpellChecker | tuple[()]:
    return SpellChecker(lang) if lang in SpellChecker.languages() else ()


class PlainSpan(Plain):
    def __init__(self, span: Span) -> None:
        super().__init__(span.text, language_of(span.doc))
        self._origin = span.start_char

    def place_of(self, inner: Span) -> tuple[int, int]:
        return self.from_source(inner.start_char - self._origin, inner.end_char - self._origin)


def name_of(mention: Span) -> str:
    return plain_name(mention.text, language_of(mention.doc))


def language_of(doc: Doc) -> str:
    return doc.lang_ or "en"
