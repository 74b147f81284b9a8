"""brat's standoff format: NAME.ann holds the annotations of NAME.txt, one a line."""

import re
from collections.abc import Iterator
from itertools import permutations
from pathlib import Path

from ..errors import RelvalError
from ..files import open_text
from .counting import Marked, place
from .fields import unexpected
from .record import Record

_MENTION = re.compile(r"(\S+) +(\d+ \d+(?: *; *\d+ \d+)*)(?:\s(.*))?", re.DOTALL)
_RELATION = re.compile(r"(\S+)\s+(\S+):(\S+)\s+(\S+):(\S+)(?:\t.*)?")
_OTHER_KINDS = {
    "E": "events",
    "A": "attributes",
    "M": "attributes",
    "N": "normalisations",
    "#": "notes",
}
_LINE = re.compile(r"(\*|[TREAMN#]\S*)(?:\t| {1,8}(?=\S+ +\S))(.*)", re.DOTALL)


def read(path: Path) -> Iterator[Record]:
    if path.suffix == ".txt" and path.with_suffix(".ann").is_file():
        path = path.with_suffix(".ann")
    lines = list(_lines(path))
    record = Record(str(path), _text(path), id=path.stem)

    marks: dict[str, Marked] = {}
    events = {id for id, _, _ in lines if id[0] == "E"}
    triggers = {body.split()[0].rpartition(":")[2] for id, body, _ in lines if id in events}
    for id, body, where in lines:
        if id[0] == "T":
            if id in marks:
                raise RelvalError(f"{where}: the id {id} is used twice")
            marks[id] = _mark(body, where)
        elif id[0] in _OTHER_KINDS:
            record.notes[f"{_OTHER_KINDS[id[0]]} skipped"] += 1
    mentions = dict(zip(marks, place(record, list(marks.values())), strict=True))
    record.mentions = list(mentions.values())
    record.notes["discontinuous mentions, widened to cover their parts"] += sum(
        len(mark.fragments) > 1 for mark in marks.values()
    )
    record.notes["event triggers, kept as mentions"] += len(triggers & marks.keys())
    record.notes["documents with no mention, taken as holding none"] += not marks

    for id, body, where in lines:
        for head, label, tail in _links(id, body, where):
            if head in events or tail in events:
                record.skipped["head or tail is an event"] += 1
            else:
                record.relate(mentions.get(head), label, mentions.get(tail), where)
    yield record


def _text(path: Path) -> str:
    for text_path in (path.with_suffix(".txt"), path.with_suffix(".TXT")):
        if text_path.is_file():
            with open_text(text_path, newline="") as stream:
                return stream.read()
    raise RelvalError(f"{path}: its text, {path.with_suffix('.txt').name}, is missing")


def _lines(path: Path) -> Iterator[tuple[str, str, str]]:
    """Each annotation's id, the rest of its line, and its place."""
    with open_text(path) as stream:
        for number, line in enumerate(stream, 1):
            where = f"{path}, line {number}"
            if match := _LINE.fullmatch(line.strip()):
                yield match[1], match[2].strip(), where
            elif line.strip():
                raise unexpected(where, "an id such as T1 or R1, then a tab", line.strip())


def _mark(body: str, where: str) -> Marked:
    match = _MENTION.fullmatch(body)
    if match is None:
        raise unexpected(where, "a type, a start and an end", body)
    numbers = [int(number) for number in re.findall(r"\d+", match[2])]
    return Marked(list(zip(numbers[::2], numbers[1::2], strict=True)), match[1], match[3], where)


def _links(id: str, body: str, where: str) -> Iterator[tuple[str, str, str]]:
    """A relation, or an equivalence as a relation each way between any two of its members."""
    if id == "*":
        label, *members = body.partition("\t")[0].split()
        if len(members) < 2:
            raise unexpected(where, "a type and two or more ids", body)
        yield from ((head, label, tail) for head, tail in permutations(members, 2))
    elif id[0] == "R":
        match = _RELATION.fullmatch(body)
        if match is None:
            raise unexpected(where, "a type and two arguments, as in Owns Arg1:T1 Arg2:T2", body)
        label, first_role, first, second_role, second = match.groups()
        is_swapped = (first_role.lower(), second_role.lower()) == ("arg2", "arg1")
        yield (second, label, first) if is_swapped else (first, label, second)
