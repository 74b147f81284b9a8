"""Label Studio's JSON export: tasks, each with its data and its annotations."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from ...errors import RelvalError
from ..parsing import fields
from ..parsing.counting import Annotation, fit, mark_by_id
from ..parsing.fields import Row
from ..record import Mention, Record, attempt

Link = tuple[str | None, str | RelvalError | None, str | None]

_ADDRESS = re.compile(r"([a-z][a-z0-9+-]*://|/data/|/tasks/)\S+", re.IGNORECASE)
_TYPE_KEYS = ("labels", "taxonomy", "choices")
"""The controls that can give a region its type, by rank."""


@dataclass
class _Task:
    texts: dict[str, str]
    """The fields of its data that could be a text."""
    marks: dict[str, list[Annotation]] = field(default_factory=dict)
    """The regions, by the name of the tag that they lie in; often its field's name too."""
    faults: list[RelvalError] = field(default_factory=list)
    """The regions that can't be read."""
    links: list[Link] = field(default_factory=list)


def read(path: Path) -> Iterator[Record]:
    tasks: dict[str, _Task] = {}

    def fill(record: Record, row: Row) -> None:
        task = _task(record, row)  # it adds the task's id to `where`
        tasks[record.where] = task

    records = list(fields.read_each(fields.scan_rows(path), fill))
    tags = Counter(tag for task in tasks.values() for tag in task.marks)
    shown = {tag: _shown_field(tag, list(tasks.values()), path) for tag, _ in tags.most_common()}
    for record in records:
        if record.left_out:
            yield record
            continue
        found = attempt(_records, record, tasks[record.where], shown)
        yield from [Record.broken(found)] if isinstance(found, RelvalError) else found


def _shown_field(tag: str, tasks: Sequence[_Task], path: Path) -> str:
    """An export doesn't say which field a tag showed. It is the one that suits the regions."""
    tasks = [task for task in tasks if tag in task.marks]
    marks = [mark for task in tasks for mark in task.marks[tag]]
    scores: Counter[str] = Counter()
    for task in tasks:
        scores.update({name: fit(text, task.marks[tag]) for name, text in task.texts.items()})
    best = max(scores.values())
    if tag in scores and (2 * scores[tag] > best or not best):
        return tag

    def content(name: str) -> tuple[str, ...]:
        return tuple(task.texts.get(name, "") for task in tasks)

    names = [name for name in scores if scores[name] == best]
    is_sure = len(set(map(content, names))) == 1 and best >= len(marks)
    if len(scores) > 1 and not is_sure and not any(mark.quoted for mark in marks):
        raise RelvalError(
            f"{path}: the regions quote no text, so they could lie in any of the fields "
            f"{', '.join(map(repr, scores))}; rename the annotated one to {tag!r}"
        )
    return max(names, key=lambda name: (name == "text", sum(map(len, content(name)))))


def _records(first: Record, task: _Task, shown: dict[str, str]) -> list[Record]:
    """One for each of the task's texts that has regions."""
    by_field: dict[str, list[Annotation]] = {}
    for tag in task.marks or list(shown)[:1] or [""]:
        name = shown.get(tag, "")
        if name not in task.texts:
            if shown and len(task.texts) > 1:
                raise RelvalError(f"{first.where}: its data lacks the field {name!r}")
            name = next(iter(task.texts))
        by_field.setdefault(name, []).extend(task.marks.get(tag, ()))

    records = [first, *(Record(first.where, "") for _ in list(by_field)[1:])]
    homes: dict[str | None, tuple[Record, Mention]] = {}
    for record, (name, marks) in zip(records, by_field.items(), strict=True):
        record.text = task.texts[name]
        if _ADDRESS.fullmatch(record.text.strip()):
            raise RelvalError(
                f"{first.where}: {name!r} holds an address, not the text; put the text in its place"
            )
        homes |= {id: (record, mention) for id, mention in mark_by_id(record, marks).items()}
        record.all_mentions &= not task.faults
    for fault in task.faults:
        first.mark(fault)

    for head, label, tail in task.links:
        (one, start), (other, end) = (homes.get(id, (None, None)) for id in (head, tail))
        if one and other and one is not other:
            one.skip("head and tail lie in different texts")
        else:
            (one or other or first).relate(start, label, end)
        if not (one or other):
            for record in records:
                record.doubt()
    return records


def _task(record: Record, row: Row) -> _Task:
    where = record.where
    if "result" in row and isinstance(row.get("task"), dict):  # as saved to cloud storage
        row = {**row["task"], "annotations": [row]}
    if not isinstance(row.get("data"), dict) and {"annotator", "annotation_id"} & row.keys():
        raise RelvalError(
            f"{where}: this is a JSON-MIN export, which holds no relations; export as JSON"
        )
    data = fields.as_object(fields.required(row, "data", where), f"{where}, in 'data'")
    if id := fields.name(row, "id", where):
        where = record.where = f"{where} (task {id})"
    task = _Task(dict(_strings(data)))

    key = "completions" if "completions" in row and "annotations" not in row else "annotations"
    annotations = [(a, fields.items(a, "result", where)) for a in fields.objects(row, key, where)]
    record.notes["model predictions skipped"] += len(fields.items(row, "predictions", where))
    done = [(a, results) for a, results in annotations if not _is_cancelled(a)]
    if not done:
        relations = sum(len(_links(results, where)) for _, results in annotations)
        record.leave_out("cancelled" if annotations else "not annotated", relations)
        return task
    if not task.texts:
        raise RelvalError(f"{where}: no field of this task's data is a text")

    chosen, results = max(reversed(done), key=lambda pair: _rank(pair[0]))
    for other, unused in annotations:
        if other is not chosen:
            kind = "a cancelled" if _is_cancelled(other) else "another"
            record.skipped[f"in {kind} annotation of the task"] += len(_links(unused, where))
    record.notes["tasks with several annotations (took the ground truth, or the latest)"] += (
        len(done) > 1
    )
    task.links = _links(results, where)
    _read_regions(record, task, [result for result in results if not _is_relation(result)])
    return task


def _strings(value: Any, path: str = "") -> Iterator[tuple[str, str]]:
    """The strings at any depth, with paths such as `doc.body`."""
    if isinstance(value, str):
        yield path, value
    elif isinstance(value, dict | list):
        for key, inner in value.items() if isinstance(value, dict) else enumerate(value):
            yield from _strings(inner, f"{path}.{key}" if path else str(key))


def _is_cancelled(annotation: Row) -> bool:
    return bool(annotation.get("was_cancelled") or annotation.get("skipped"))


def _rank(annotation: Row) -> tuple[bool, str]:
    time = annotation.get("updated_at") or annotation.get("created_at") or ""
    return bool(annotation.get("ground_truth")), str(time)


def _is_relation(result: Any) -> bool:
    """A result that is no object may have been one."""
    return not isinstance(result, dict) or result.get("type") == "relation" or "from_id" in result


def _read_regions(record: Record, task: _Task, results: list[Row]) -> None:
    """A region has one result for each control."""

    def rank(result: Row) -> int:
        return [*_TYPE_KEYS, result.get("type")].index(result.get("type"))

    seen = set()
    for result in sorted(results, key=rank):
        value: Row = result["value"] if isinstance(result.get("value"), dict) else {}
        if "startOffset" in value:
            raise RelvalError(
                f"{record.where}: its regions lie in HTML or paragraphs; "
                "only the Text tag can be read"
            )
        key = repr([result.get("id"), value.get("start"), value.get("end")])
        if key in seen or (result.get("type") != "labels" and "start" not in value):
            record.notes["results skipped that are no region or relation"] += 1
        elif isinstance(mark := attempt(_mark, record, result, value), RelvalError):
            task.faults.append(mark)
        else:
            seen.add(key)
            task.marks.setdefault(str(result.get("to_name")), []).append(mark)


def _mark(record: Record, result: Row, value: Row) -> Annotation:
    where = record.where
    types = [label for key in _TYPE_KEYS for label in fields.items(value, key, where)] or [None]
    record.notes["regions with several types (took the first)"] += len(types) > 1
    # A taxonomy gives the path down to the type.
    label = types[0][-1] if isinstance(types[0], list) and types[0] else types[0]
    label, id = fields.as_name(label, "a label", where), fields.name(result, "id", where)
    return Annotation.from_json(value, ("start", "end"), label, where, id)


def _links(results: list[Any], where: str) -> list[Link]:
    """One link for each label and direction of each relation."""
    links: list[Link] = []
    for result in filter(_is_relation, results):
        ends = attempt(lambda r: [fields.name(r, k, where) for k in ("from_id", "to_id")], result)
        if isinstance(ends, RelvalError):
            links.append((None, ends, None))
            continue
        one, other = ends
        ways = {"right": [(one, other)], "left": [(other, one)], "bi": [(one, other), (other, one)]}
        direction = str(result.get("direction") or "right").strip().lower()
        if direction not in ways:
            fault = fields.unexpected(where, "the direction right, left or bi", direction)
            links.append((one, fault, other))
            continue
        labels = result.get("labels") or [None]
        for value in labels if isinstance(labels, list) else [labels]:
            label = attempt(fields.as_name, value, "a label", where)
            links += [(head, label, tail) for head, tail in ways[direction]]
    return links
