"""brat's standoff format: NAME.ann holds the annotations of NAME.txt, one a line."""

import re
from collections.abc import Iterator
from itertools import permutations
from pathlib import Path

from ...errors import RelvalError
from ...files import as_unicode, display_name, open_text
from ..parsing.counting import Annotation, mark_by_id
from ..parsing.fields import unexpected
from ..record import Record, attempt

_MENTION = re.compile(r"(\S+)\s+(\d{1,18}\s+\d{1,18}(?: *; *\d{1,18} +\d{1,18})*)(?:\s(.*))?", re.S)
_RELATION = re.compile(r"(\S+)\s+(\S+):(\S+)\s+(\S+):(\S+)(?:\s*\t.*)?")
_OTHER_KINDS = {
    "E": "events",
    "A": "attributes",
    "M": "attributes",
    "N": "normalisations",
    "#": "notes",
}
_LINE = re.compile(r"(\*|[TREAMN#]\S*)(?:\t|(?<=[\d*]) {1,8}(?=\S+ +\S))(.*)", re.DOTALL)

Line = tuple[str, str, str]
"""An annotation's id, the rest of its line, and its place."""


def read(path: Path) -> Iterator[Record]:
    if path.suffix == ".txt" and path.with_suffix(".ann").is_file():
        path = path.with_suffix(".ann")
    record = attempt(_record, path)
    yield Record.broken(record) if isinstance(record, RelvalError) else record


def _record(path: Path) -> Record:
    found = list(_lines(path))
    lines = [line for line in found if isinstance(line, tuple)]
    strays = [line for line in found if isinstance(line, RelvalError)]
    if strays and not lines:
        raise strays[0]
    record = Record(display_name(path), _text(path))
    for stray in strays:  # it may have been a mention or a relation
        record.mark(stray)
        record.doubt()

    marks = [attempt(_mark, record.text, *line) for line in lines if line[0][0] == "T"]
    mentions = mark_by_id(record, marks)
    events = {id: body.split()[0].rpartition(":")[2] for id, body, _ in lines if id[0] == "E"}
    record.notes.update(
        f"{_OTHER_KINDS[id[0]]} skipped" for id, *_ in lines if id[0] in _OTHER_KINDS
    )
    record.notes["discontinuous mentions, widened to cover their parts"] += sum(
        isinstance(mark, Annotation) and len(mark.fragments) > 1 for mark in marks
    )
    record.notes["event triggers, kept as mentions"] += len(mentions.keys() & events.values())
    record.notes["documents with no mention, taken as holding none"] += not marks

    for id, body, where in lines:
        links = attempt(_links, id, body, where)
        if isinstance(links, RelvalError):
            record.relate(None, links, None)
            continue
        for head, label, tail in links:
            if head in events or tail in events:
                record.skip("head or tail is an event", where)
                record.doubt(*(mentions.get(events.get(end, end)) for end in (head, tail)))
            else:
                record.relate(mentions.get(head), label, mentions.get(tail), where)
    return record


def _text(path: Path) -> str:
    for text_path in (path.with_suffix(".txt"), path.with_suffix(".TXT")):
        if text_path.is_file():
            with open_text(text_path, newline="") as stream:
                return stream.read()
    missing = as_unicode(path.with_suffix(".txt").name)
    raise RelvalError(f"{display_name(path)}: its text, {missing}, is missing")


def _lines(path: Path) -> Iterator[Line | RelvalError]:
    with open_text(path) as stream:
        for number, line in enumerate(stream, 1):
            where = f"{display_name(path)}, line {number}"
            if match := _LINE.fullmatch(line.strip()):
                yield match[1], match[2].strip(), where
            elif line.strip():
                yield unexpected(where, "an id such as T1 or R1, then a tab", line.strip())


def _mark(text: str, id: str, body: str, where: str) -> Annotation:
    match = _MENTION.fullmatch(body)
    if match is None:
        raise unexpected(where, "a type, a start and an end", body)
    numbers = [int(number) for number in re.findall(r"\d+", match[2])]
    fragments = list(zip(numbers[::2], numbers[1::2], strict=True))
    # A remark may follow the mention's text, after a tab that is not one of the text's own.
    tabs = sum(text.count("\t", start, end) for start, end in fragments)
    quoted = match[3] and "\t".join(match[3].strip().split("\t")[: tabs + 1])
    return Annotation(fragments, match[1], quoted, where, id)


def _links(id: str, body: str, where: str) -> list[tuple[str, str, str]]:
    """A relation, or an equivalence as a relation each way between any two of its members."""
    if id == "*":
        label, *members = body.partition("\t")[0].split()
        if len(members) < 2:
            raise unexpected(where, "a type and two or more ids", body)
        return [(head, label, tail) for head, tail in permutations(members, 2)]
    if id[0] != "R":
        return []
    match = _RELATION.fullmatch(body)
    if match is None:
        raise unexpected(where, "a type and two arguments, as in Owns Arg1:T1 Arg2:T2", body)
    label, first_role, first, second_role, second = match.groups()
    is_swapped = (first_role.lower(), second_role.lower()) == ("arg2", "arg1")
    return [(second, label, first) if is_swapped else (first, label, second)]
