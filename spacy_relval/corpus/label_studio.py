"""Label Studio's JSON export: tasks, each with its data and its annotations."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from ..errors import RelvalError
from . import fields
from .counting import Marked, can_place, place
from .fields import Row
from .record import Record

Link = tuple[str | None, str | None, str | None]


@dataclass
class _Task:
    record: Record
    texts: dict[str, str]
    """The fields of its data that could be the text."""
    marks: dict[str, Marked] = field(default_factory=dict)
    links: list[Link] = field(default_factory=list)
    targets: set[str] = field(default_factory=set)
    """The names of the tags that its regions lie in; often the field's name too."""


def read(path: Path) -> Iterator[Record]:
    tasks = [_task(row, where) for where, row in fields.read_rows(path)]
    # An export doesn't say which field was shown. It is the one that holds the regions' text.
    fitting = [_fitting_fields(task) for task in tasks]
    votes = Counter(
        name for task, names in zip(tasks, fitting, strict=True) if task.marks for name in names
    )
    for task, names in zip(tasks, fitting, strict=True):
        if not task.record.left_out:
            _finish(task, names, votes)
        yield task.record


def _fitting_fields(task: _Task) -> list[str]:
    marks = list(task.marks.values())
    return [name for name, text in task.texts.items() if can_place(text, marks)]


def _finish(task: _Task, fitting: list[str], votes: Counter[str]) -> None:
    record = task.record
    if not task.texts:
        raise RelvalError(f"{record.where}: no field of this task's data is a text")
    name = max(
        fitting or task.texts,
        key=lambda n: (n in task.targets, votes[n], n == "text", len(task.texts[n])),
    )
    record.text = fields.as_string(task.texts[name], repr(name), record.where)
    if not fitting and record.text.startswith(("http://", "https://", "s3://", "gs://", "/data/")):
        raise RelvalError(
            f"{record.where}: {name!r} holds an address, not the text; put the text in its place"
        )
    mentions = dict(zip(task.marks, place(record, list(task.marks.values())), strict=True))
    record.mentions = list(mentions.values())
    for head, label, tail in task.links:
        record.relate(mentions.get(head or ""), label, mentions.get(tail or ""))


def _task(row: Row, where: str) -> _Task:
    if "result" in row and isinstance(row.get("task"), dict):  # as saved to cloud storage
        row = {**row["task"], "annotations": [row]}
    if not isinstance(row.get("data"), dict) and {"annotator", "annotation_id"} & row.keys():
        raise RelvalError(
            f"{where}: this is a JSON-MIN export, which holds no relations; export as JSON"
        )
    data = fields.as_object(fields.required(row, "data", where), f"{where}, in 'data'")
    id = fields.name(row, "id", where)
    record = Record(f"{where} (task {id})" if id else where, "", id=id)
    task = _Task(record, {name: text for name, text in data.items() if isinstance(text, str)})
    where = record.where

    key = "completions" if "completions" in row and "annotations" not in row else "annotations"
    annotations = [(a, fields.objects(a, "result", where)) for a in fields.objects(row, key, where)]
    record.notes["model predictions skipped"] += len(fields.items(row, "predictions", where))
    done = [(a, results) for a, results in annotations if not _is_cancelled(a)]
    if not done:
        relations = sum(len(_links(results, where)) for _, results in annotations)
        record.leave_out("cancelled" if annotations else "not annotated", relations)
        return task

    chosen, results = max(reversed(done), key=lambda pair: _rank(pair[0]))
    for other, unused in annotations:
        if other is not chosen:
            kind = "a cancelled" if _is_cancelled(other) else "another"
            record.skipped[f"in {kind} annotation of the task"] += len(_links(unused, where))
    record.notes["tasks with several annotations (took the ground truth, or the latest)"] += (
        len(done) > 1
    )
    task.links = _links(results, where)
    _read_regions(task, [result for result in results if result.get("type") != "relation"])
    return task


def _is_cancelled(annotation: Row) -> bool:
    return bool(annotation.get("was_cancelled") or annotation.get("skipped"))


def _rank(annotation: Row) -> tuple[bool, str]:
    time = annotation.get("updated_at") or annotation.get("created_at") or ""
    return bool(annotation.get("ground_truth")), str(time)


def _read_regions(task: _Task, results: list[Row]) -> None:
    """A region has one result for each control; that of `Labels` gives its type."""
    where = task.record.where
    for i, result in enumerate(sorted(results, key=lambda r: r.get("type") != "labels")):
        value = fields.as_object(result.get("value") or {}, where)
        id = fields.name(result, "id", where) or f"result {i}"
        if "startOffset" in value:
            raise RelvalError(
                f"{where}: its regions lie in HTML or paragraphs; only the Text tag can be read"
            )
        if "start" not in value or id in task.marks:
            task.record.notes["results skipped that are no region or relation"] += 1
            continue
        labels = fields.items(value, "labels", where)
        task.record.notes["regions with several types (took the first)"] += len(labels) > 1
        task.marks[id] = Marked(
            [(fields.integer(value, "start", where), fields.integer(value, "end", where))],
            fields.as_name(labels[0], "a label", where) if labels else None,
            value["text"] if isinstance(value.get("text"), str) else None,
            where,
        )
        task.targets.add(str(result.get("to_name")))


def _links(results: list[Row], where: str) -> list[Link]:
    """One link for each label and direction of each relation."""
    links: list[Link] = []
    for result in results:
        if result.get("type") != "relation":
            continue
        one, other = fields.name(result, "from_id", where), fields.name(result, "to_id", where)
        ways = {"right": [(one, other)], "left": [(other, one)], "bi": [(one, other), (other, one)]}
        direction = (fields.name(result, "direction", where) or "right").lower()
        if direction not in ways:
            raise fields.unexpected(where, "the direction right, left or bi", direction)
        for value in fields.items(result, "labels", where) or [None]:
            label = fields.as_name(value, "a label", where)
            links += [(head, label, tail) for head, tail in ways[direction]]
    return links
