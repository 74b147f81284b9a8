"""doccano's JSONL export of a sequence labelling project with relations, zipped or not."""

import io
import zipfile
import zlib
from collections.abc import Iterator, Sequence
from pathlib import Path, PurePosixPath
from typing import Any

from more_itertools import map_reduce

from ...errors import RelvalError
from ...files import display_name
from ..parsing import fields
from ..parsing.counting import Annotation, mark_by_id
from ..record import Mention, Record, attempt


def read(path: Path) -> Iterator[Record]:
    rows = _zipped(path) if path.suffix.lower() == ".zip" else fields.scan_rows(path)
    return fields.read_each(rows, _fill)


def _zipped(path: Path) -> fields.Scanned:
    try:
        with zipfile.ZipFile(path) as archive:
            for name in sorted(archive.namelist()):
                member = PurePosixPath(name.lower())
                if member.suffix in (".json", ".jsonl") and not member.name.startswith("."):
                    with io.TextIOWrapper(archive.open(name), "utf-8-sig") as stream:
                        yield from fields.scan_stream(stream, f"{display_name(path)}/{name}")
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, UnicodeDecodeError) as error:
        raise RelvalError(f"{path}: not a whole zip file of UTF-8 text ({error})") from None


def _fill(record: Record, row: fields.Row) -> None:
    where = record.where
    is_old = "text" not in row and isinstance(row.get("data"), str)
    record.text = fields.string(row, "data" if is_old else "text", where)
    record.id = fields.name(row, "id", where)
    relations = fields.items(row, "relations", where)
    key = next((key for key in ("entities", "label", "labels") if key in row), "entities")
    if relations or "relations" not in row:
        fields.required(row, "entities" if relations else key, where)

    marks = [attempt(_mark, entity, where) for entity in fields.items(row, key, where)]
    by_id = mark_by_id(record, marks, in_browser=True)
    record.notes["documents with no mention, taken as holding none"] += not marks

    def end(relation: Any, key: str) -> Mention | None:
        return by_id.get(fields.as_name(fields.required(relation, key, where), key, where))

    for relation in relations:
        head, tail = attempt(end, relation, "from_id"), attempt(end, relation, "to_id")
        record.relate(head, attempt(fields.name, relation, "type", where), tail)
    if row.get("relations") is None:
        record.never_judged()


def _mark(entity: Any, where: str) -> Annotation:
    keys = ("start_offset", "end_offset")
    if isinstance(entity, list):  # as a project without relations exports it
        entity = dict(zip((*keys, "label"), entity, strict=False))
    label, id = fields.name(entity, "label", where), fields.name(entity, "id", where)
    return Annotation.from_json(entity, keys, label, where, id)


def merge_members(records: Sequence[Record]) -> None:
    """Each member's file has every document, also those that the member never opened.

    The fullest copy is kept. A pair that only another member related is not judged.
    """
    with_ids = (record for record in records if record.id is not None)
    for group in map_reduce(with_ids, lambda record: (record.id, record.text)).values():
        kept, *spare = sorted(group, key=lambda r: (-len(r.relations), -len(r.mentions)))
        pairs = {(relation.head.place, relation.tail.place) for relation in kept.relations}
        for record in spare:
            for relation in record.relations:
                if (relation.head.place, relation.tail.place) not in pairs:
                    kept.doubt(relation.head, relation.tail)
            reason = (
                "another copy of a document" if record.mentions else "an empty copy of a document"
            )
            record.leave_out(reason, len(record.relations))
            record.mentions, record.relations = [], []
            record.notes.clear()
