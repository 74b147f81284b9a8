"""doccano's JSONL export of a sequence labelling project with relations."""

from collections.abc import Iterator
from pathlib import Path

from ..errors import RelvalError
from . import fields
from .counting import Marked, place
from .record import Mention, Record


def read(path: Path) -> Iterator[Record]:
    for where, row in fields.read_rows(path):
        yield _record(row, where)


def _record(row: fields.Row, where: str) -> Record:
    is_old = "text" not in row and isinstance(row.get("data"), str)
    record = Record(where, fields.string(row, "data" if is_old else "text", where))
    record.id = fields.name(row, "id", where)
    if not {"label", "labels", "relations"} & row.keys():
        fields.required(row, "entities", where)
    if fields.items(row, "relations", where):
        fields.required(row, "entities", where)
    else:  # without relations, an export may list its entities as [start, end, label]
        row = {"entities": [e for e in fields.items(row, "entities", where) if isinstance(e, dict)]}

    entities = fields.objects(row, "entities", where)
    marks = [
        Marked(
            [(fields.integer(e, "start_offset", where), fields.integer(e, "end_offset", where))],
            fields.name(e, "label", where),
            e["text"] if isinstance(e.get("text"), str) else None,
            where,
        )
        for e in entities
    ]
    record.mentions = place(record, marks, in_browser=not any(mark.quoted for mark in marks))
    record.notes["documents with no mention, taken as holding none"] += not marks

    by_id: dict[str, Mention] = {}
    for entity, mention in zip(entities, record.mentions, strict=True):
        id = fields.name(entity, "id", where)
        if id is not None and by_id.setdefault(id, mention) != mention:
            raise RelvalError(f"{where}: two entities have the id {id}")
    for relation in fields.objects(row, "relations", where):
        head, tail = (
            by_id.get(fields.as_name(fields.required(relation, key, where), key, where) or "")
            for key in ("from_id", "to_id")
        )
        record.relate(head, fields.name(relation, "type", where), tail)
    return record
