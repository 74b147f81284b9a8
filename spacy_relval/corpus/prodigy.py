"""Prodigy's `db-out` of a `rel.manual` dataset: one task a line."""

from collections.abc import Iterator
from pathlib import Path

from . import fields
from .counting import Marked, place
from .fields import Row
from .record import Mention, Record


def read(path: Path) -> Iterator[Record]:
    rows = list(fields.read_rows(path))
    has_spans = any(row.get("spans") for _, row in rows)
    for where, row in rows:
        record = Record(where, fields.string(row, "text", where), all_mentions=has_spans)
        answer = fields.as_name(fields.required(row, "answer", where), "'answer'", where)
        if (answer or "").lower() == "accept":
            _annotate(record, row)
        else:
            reason = f"the answer is {answer or 'missing'}, not accept"
            record.leave_out(reason, len(fields.items(row, "relations", where)))
        yield record


def _mark(span: Row, where: str) -> Marked:
    return Marked(
        [(fields.integer(span, "start", where), fields.integer(span, "end", where))],
        fields.name(span, "label", where),
        span["text"] if isinstance(span.get("text"), str) else None,
        where,
    )


def _annotate(record: Record, row: Row) -> None:
    where = record.where
    spans, tokens = fields.objects(row, "spans", where), fields.objects(row, "tokens", where)
    relations = fields.objects(row, "relations", where)
    # A relation names a span by a token of it, and may also join tokens that are in no span.
    by_token = {i: {**token, "label": None} for i, token in enumerate(tokens)}
    for key in ("token_start", "token_end"):
        by_token |= {fields.integer(span, key, where): span for span in spans if key in span}

    def end(relation: Row, role: str) -> Row | None:
        if relation.get(f"{role}_span") is not None:
            return fields.as_object(relation[f"{role}_span"], where)
        return by_token.get(fields.integer(relation, role, where))

    ends = [end(relation, role) for relation in relations for role in ("head", "child")]
    placed = place(record, [_mark(span, where) for span in spans + ends if span is not None])
    record.mentions, rest = placed[: len(spans)], iter(placed[len(spans) :])
    typed = {(m.start, m.end): m for m in reversed(record.mentions)}
    found: list[Mention | None] = [None if span is None else next(rest) for span in ends]
    found = [m and typed.get((m.start, m.end), m) for m in found]
    for relation, head, tail in zip(relations, found[::2], found[1::2], strict=True):
        record.relate(head, fields.name(relation, "label", where), tail)
    record.tokens = _token_offsets(record.text, tokens)
    record.meta = row["meta"] if isinstance(row.get("meta"), dict) else {}


def _token_offsets(text: str, tokens: list[Row]) -> list[tuple[int, int]] | None:
    """The task's tokens, unless they don't spell its text."""
    offsets = []
    for token in tokens:
        start, word = token.get("start"), token.get("text")
        if not (type(start) is int and start >= 0 and isinstance(word, str)):
            return None
        if not text.startswith(word, start):
            return None
        offsets.append((start, start + len(word)))
    return offsets or None
