"""SemEval-2010 Task 8 and KBP37: a sentence with <e1> and <e2> tags, then its label."""

import re
from collections.abc import Iterator
from pathlib import Path

from ..errors import RelvalError
from ..files import display_name, open_text
from .fields import unexpected
from .offsets import char_mention
from .record import Mention, Record

_TAG = re.compile(r"(</?e[12]>)", re.IGNORECASE)
_SENTENCE = re.compile(r'(?:([^\s"<]+)\s*\t\s*|([0-9]+)\s+(?="))?(.*)')
_DIRECTION = re.compile(r"\(\s*(?:(e1)\s*,\s*e2|e2\s*,\s*e1)\s*\)$", re.IGNORECASE)


def split_direction(label: str) -> tuple[str, bool]:
    """`Cause-Effect(e2,e1)` is the label `Cause-Effect`, reversed."""
    match = _DIRECTION.search(label)
    return (label[: match.start()].strip(), not match[1]) if match else (label, False)


def read(path: Path) -> Iterator[Record]:
    record = None
    labels: set[str] = set()
    with open_text(path) as stream:
        for number, raw in enumerate(stream, 1):
            line, where = raw.strip(), f"{display_name(path)}, line {number}"
            if not line or (record is None and line.lower().startswith("comment")):
                continue
            if record is None:
                record = _sentence(line, where)
                continue
            if _TAG.search(line) or line.lower().startswith("comment:"):
                break
            is_cut = not raw.endswith("\n") and line not in labels
            if is_cut and any(label.startswith(line) for label in labels):
                raise RelvalError(f"{where}: the file is cut off in the label {line!r}")
            labels.add(line)
            _label(record, line, where)
            yield record
            record = None
    if record is not None:
        raise RelvalError(f"{record.where}: no line with a label follows this sentence")


def _sentence(line: str, where: str) -> Record:
    match = _SENTENCE.fullmatch(line)
    if match is None or not _TAG.search(line):
        raise unexpected(where, "a sentence with <e1> and <e2> tags", line)
    number, body = match[1] or match[2], match[3]
    if number:
        where = f"{where} (record {number})"
    if len(body) > 1 and body[0] == body[-1] == '"':
        body = body[1:-1].strip()

    first, *rest = _TAG.split(body)
    text, places = first, {}
    for tag, piece in zip(map(str.lower, rest[::2]), rest[1::2], strict=True):
        if tag in places:
            raise RelvalError(f"{where}: the tag {tag} appears twice")
        places[tag] = len(text)
        # KBP37 writes a tag as a word of its own: one of the two spaces goes with it.
        text += piece.removeprefix(" ") if not text or text.endswith(" ") else piece
    text = text.rstrip()

    def mention(name: str) -> Mention:
        opening, closing = f"<{name}>", f"</{name}>"
        if opening not in places:
            raise RelvalError(f"{where}: the tag {opening} is missing")
        if places.get(closing, -1) < places[opening]:
            raise RelvalError(f"{where}: the tag {opening} is not closed")
        if not text[places[opening] : places[closing]].strip():
            raise RelvalError(f"{where}: the tag {opening} holds no text")
        return char_mention(text, places[opening], min(places[closing], len(text)), None, where)

    mentions = [mention("e1"), mention("e2")]
    return Record(where, text, mentions, all_mentions=False, sentence_starts=[0], id=number)


def _label(record: Record, line: str, where: str) -> None:
    label, is_reversed = split_direction(line)
    if re.search(r"\(\s*e\d|\($", label, re.IGNORECASE):
        raise unexpected(where, "a label such as Cause-Effect(e1,e2) or Other", line)
    head, tail = record.mentions[::-1] if is_reversed else record.mentions
    record.relate(head, label, tail)
    record.negatives = [(tail, head)]
