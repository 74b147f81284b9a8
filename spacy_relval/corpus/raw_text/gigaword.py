"""The SGML of the LDC's Gigaword corpora: a run of DOC elements, each tag on a line of its own."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from ...errors import RelvalError

OPENING = re.compile(r"\s*<DOC[\s>]", re.IGNORECASE)
_TAG = re.compile(r"<(/?)(DOC|HEADLINE|DATELINE|TEXT|P)(\s[^<>]*)?>", re.IGNORECASE)
_ATTRIBUTE = re.compile(r"""\b(id|type)\s*=\s*["']?([^"'\s>]*)""", re.IGNORECASE)
_ENTITIES = {"amp": "&", "lt": "<", "gt": ">", "quot": '"', "apos": "'"}
_ENTITY = re.compile(f"&({'|'.join(_ENTITIES)});", re.IGNORECASE | re.ASCII)
# A word goes on after its hyphen, unless the hyphen hangs, as in "pre- and post-war".
_AFTER_HYPHEN = re.compile(
    r"(?<=\w-)\n(?!(?:and|or|and/or|nor|but|to|through|versus|vs\.?|as well|&amp;|&)\s)",
    re.IGNORECASE,
)


@dataclass
class Story:
    id: str
    type: str
    where: str
    element: str | None = None
    """HEADLINE, DATELINE or TEXT, while the parser is inside it."""
    blocks: dict[str, list[list[str]]] = field(default_factory=dict)
    """Each element's paragraphs, as their lines."""

    def content(self, element: str) -> str:
        """An element's paragraphs, unwrapped, with a blank line between each two."""
        paragraphs = ("\n".join(lines) for lines in self.blocks.get(element, ()) if lines)
        text = "\n\n".join(_AFTER_HYPHEN.sub("", p).replace("\n", " ") for p in paragraphs)
        return _ENTITY.sub(lambda match: _ENTITIES[match[1].lower()], text)

    def add_tag(self, tag: str, closes: bool) -> None:
        if tag != "P":
            self.element = None if closes else tag
        if self.element:
            self.blocks.setdefault(self.element, []).append([])

    def add_text(self, text: str) -> None:
        if self.element and text.strip():
            self.blocks[self.element][-1].append(text.strip())


def parse(lines: Iterable[str], name: str) -> Iterator[Story | RelvalError]:
    """Yield each document, or the fault in its place."""
    document: Story | None = None
    last: Story | None = None
    is_astray = False
    try:
        for number, line in enumerate(lines, 1):
            for piece in _pieces(line):
                if isinstance(piece, re.Match) and piece[2].upper() == "DOC" and not piece[1]:
                    if document:
                        yield _unclosed(document)
                    last = document = _open(piece[3] or "", name, number)
                    is_astray = False
                elif document is None:
                    if not is_astray:
                        yield RelvalError(f"{name}, line {number}: this lies outside any <DOC>")
                    is_astray = True
                elif isinstance(piece, str):
                    document.add_text(piece)
                elif piece[2].upper() == "DOC":
                    yield document
                    document = None
                else:
                    document.add_tag(piece[2].upper(), bool(piece[1]))
    except RelvalError as error:
        place = f"{'in' if document else 'after'} document {last.id}" if last else "at its start"
        yield RelvalError(f"{error}, {place}")
    else:
        if document:
            yield _unclosed(document)


def _pieces(line: str) -> Iterator[str | re.Match[str]]:
    """A line's tags, and the text between them."""
    end = 0
    for match in _TAG.finditer(line):
        if line[end : match.start()].strip():
            yield line[end : match.start()]
        yield match
        end = match.end()
    if line[end:].strip():
        yield line[end:]


def _open(attributes: str, name: str, number: int) -> Story:
    values = {key.lower(): value for key, value in _ATTRIBUTE.findall(attributes)}
    id = values.get("id") or f"{name}:{number}"
    return Story(id, values.get("type", "story").lower(), f"{name}, document {id}")


def _unclosed(document: Story) -> RelvalError:
    return RelvalError(f"{document.where}: its <DOC> is not closed")
