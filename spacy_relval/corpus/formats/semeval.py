"""SemEval-2010 Task 8 and KBP37: a sentence with <e1> and <e2> tags, then its label."""

import re
from collections.abc import Iterator
from pathlib import Path

from ...errors import RelvalError
from ...files import display_name, open_text
from ..parsing.fields import unexpected
from ..parsing.offsets import char_mention
from ..record import Mention, Record, attempt

_TAG = re.compile(r"(</?e[12]>)", re.IGNORECASE)
_SENTENCE = re.compile(r'(?:([^\s"<]+)\s*\t\s*|([0-9]+)\s+(?="))?(.*)')
_NUMBERED = re.compile(r'[0-9]+\s+"')
_COMMENT = re.compile(r"comments?\s*(:|$)", re.IGNORECASE)
_DIRECTION = re.compile(r"\(\s*(?:(e1)\s*,\s*e2|e2\s*,\s*e1)\s*\)$", re.IGNORECASE)


def split_direction(label: str) -> tuple[str, bool]:
    """`Cause-Effect(e2,e1)` is the label `Cause-Effect`, reversed."""
    match = _DIRECTION.search(label)
    return (label[: match.start()].strip(), not match[1]) if match else (label, False)


def relate_pair(record: Record, first: Mention, written: str | None, second: Mention) -> None:
    """Make this the record's one judged pair. A label with a direction judges both ways."""
    record.mentions, record.all_mentions = [first, second], False
    label, is_reversed = split_direction(written or "")
    head, tail = (second, first) if is_reversed else (first, second)
    record.relate(head, label, tail)
    record.negatives = record.negatives or []
    if written and label != written:
        record.negatives.append((tail, head))


def read(path: Path) -> Iterator[Record]:
    record: Record | RelvalError | None = None  # the sentence that waits for its label
    labels: set[str] = set()
    is_cut = False
    with open_text(path) as stream:
        for number, raw in enumerate(stream, 1):
            line, where = raw.strip().lstrip("\ufeff"), f"{display_name(path)}, line {number}"
            if not line or _COMMENT.match(line):
                continue
            is_cut = not raw.endswith("\n")
            if record is None or _TAG.search(line) or _NUMBERED.match(line):
                if record is not None:
                    yield Record.broken(_unlabelled(record))
                record = attempt(_sentence, line, where)
                continue
            if is_cut and line not in labels and any(label.startswith(line) for label in labels):
                raise RelvalError(f"{where}: the file is cut off in the label {line!r}")
            labels.add(line)
            if isinstance(record, Record):
                record = attempt(_labelled, record, line, where)
            if isinstance(record, RelvalError) and is_cut and line.count("(") > line.count(")"):
                break
            yield Record.broken(record) if isinstance(record, RelvalError) else record
            record = None
    if isinstance(record, RelvalError) and not is_cut:
        yield Record.broken(record)
    elif record is not None:
        raise RelvalError(f"{_unlabelled(record)}; the file seems to be cut off")


def _unlabelled(record: Record | RelvalError) -> RelvalError:
    if isinstance(record, RelvalError):
        return record
    return RelvalError(f"{record.where}: no line with a label follows this sentence")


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
    return Record(where, text, mentions, sentence_starts=[0])


def _labelled(record: Record, line: str, where: str) -> Record:
    if re.search(r'\(\s*e\d|\(e?$|"$', split_direction(line)[0], re.IGNORECASE):
        raise unexpected(where, "a label such as Cause-Effect(e1,e2) or Other", line)
    relate_pair(record, record.mentions[0], line, record.mentions[1])
    record.negatives = [(relation.tail, relation.head) for relation in record.relations]
    return record
