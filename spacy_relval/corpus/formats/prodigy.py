"""Prodigy's `db-out` of a `rel.manual` dataset: one task a line."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from ...errors import RelvalError
from ..parsing import fields
from ..parsing.counting import Annotation, place
from ..parsing.fields import Row
from ..record import End, Mention, Record, attempt

# A dataset may mix the tasks of several recipes. `_view_id` names the interface that was shown.
_RELATION_VIEWS = (None, "relations", "blocks")
_MENTION_VIEWS = (*_RELATION_VIEWS, "ner_manual", "spans_manual")


def read(path: Path) -> Iterator[Record]:
    rows = list(fields.scan_rows(path))
    has_spans = any(isinstance(row, dict) and row.get("spans") for _, row in rows)
    for record in fields.read_each(rows, _fill):
        record.all_mentions &= has_spans
        yield record


def _fill(record: Record, row: Row) -> None:
    where = record.where
    record.text = fields.string(row, "text", where)
    answer = fields.as_name(fields.required(row, "answer", where), "'answer'", where)
    if (answer or "").lower() != "accept":
        reason = f"the answer is {answer or 'missing'}, not accept"
        record.leave_out(reason, len(fields.items(row, "relations", where)))
        return
    view = fields.name(row, "_view_id", where)
    record.all_mentions = view in _MENTION_VIEWS
    _annotate(record, row)
    if row.get("relations") is None or view not in _RELATION_VIEWS:
        record.never_judged()


def _annotate(record: Record, row: Row) -> None:
    where = record.where
    spans, relations = fields.items(row, "spans", where), fields.items(row, "relations", where)
    tokens = fields.objects(row, "tokens", where)
    # A relation names a span by a token of it, and may also join tokens that are in no span.
    by_token: dict[Any, Row] = {i: {**token, "label": None} for i, token in enumerate(tokens)}
    for key in ("token_start", "token_end"):
        by_token |= {attempt(fields.integer, span, key, where): span for span in spans}

    def mark(span: Any) -> Annotation:
        return Annotation.from_json(
            span, ("start", "end"), fields.name(span, "label", where), where
        )

    def end(relation: Any, role: str) -> Annotation:
        if (span := fields.as_object(relation, where).get(f"{role}_span")) is not None:
            return mark(span)
        if (token := fields.integer(relation, role, where)) not in by_token:
            raise RelvalError(f"{where}: a relation's {role} is token {token}, which is not there")
        return mark(by_token[token])

    ends = [attempt(end, relation, role) for relation in relations for role in ("head", "child")]
    placed = place(record, [*(attempt(mark, span) for span in spans), *ends])
    for mention in placed[: len(spans)]:
        record.mark(mention)
    typed = {mention.place: mention for mention in reversed(record.mentions)}
    found: list[End] = [
        typed.get(m.place, m) if isinstance(m, Mention) else m for m in placed[len(spans) :]
    ]
    for relation, head, tail in zip(relations, found[::2], found[1::2], strict=True):
        record.relate(head, attempt(fields.name, relation, "label", where), tail)
    record.tokens = _token_offsets(record.text, tokens)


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
