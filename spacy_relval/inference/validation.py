"""Checking anyone's triplets: rows of native JSONL in, the same rows out with verdicts."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from functools import reduce
from pathlib import Path
from typing import Any

import spacy
from spacy.language import Language
from spacy.tokens import Doc, Span
from spacy.util import minibatch

from ..corpus.docs import make_doc, span_of
from ..corpus.formats.native import mention_candidates, read_mentions
from ..corpus.parsing import fields
from ..corpus.raw_text.limits import check_words
from ..corpus.record import Mention
from ..doc.results import REJECTED_BEFORE, lowered
from ..doc.sentences import Sentences
from ..doc.triplets import Triplet, span_json
from ..errors import RelvalError, check_number
from ..gold import UNTYPED
from ..pipeline.loading import files_of, is_pipeline, load_pipeline, use_gpu
from ..pipeline.pipes import pipes_of
from ..pipeline.validator.component import RelationValidator
from ..schema.labels import Schema, SchemaSource, load_schema
from ..sharding.shards import Work, digest
from .places import MOST_PLACES, Places
from .summary import OUTSIDE, Summary

ROWS_PER_SHARD = 64
ROLES = ("head", "tail")
TOO_MANY_PLACES = f"not stated in the {MOST_PLACES} likeliest places; the others were not read"
Row = dict[str, Any]


def validate(
    rows: Iterable[Mapping[str, Any]],
    schema: SchemaSource | None = None,
    model: str | Path | Language | None = None,
    threshold: float | None = None,
) -> list[Row]:
    """Copies of `rows` in which each triplet has `validity`, `valid` and `evidence`.

    `model` is a pipeline with a validator, or an entailment model's name or folder.
    """
    numbered = ((f"row {i}", row) for i, row in enumerate(rows, 1))
    return list(RowValidator(schema, model, threshold).rows(numbered))


@dataclass(frozen=True)
class ValidateJob:
    """A shard's items are rows with their places. Its result has the `rows` with their verdicts,
    and a `summary`."""

    schema: list[dict[str, Any]] | None
    model: str | None
    threshold: float | None = None
    precision: float | None = None
    gpu_id: int = -1

    def fingerprint(self) -> str:
        return digest("validate", asdict(self), files_of(self.model))

    def start(self) -> Work:
        use_gpu(self.gpu_id)
        return RowValidator(self.schema, self.model, self.threshold, self.precision).shard


class RowValidator:
    """A pipeline's validators must all agree. A schema beside them has its labels checked
    zero-shot by its templates, and so are the labels that none of them was trained on."""

    def __init__(
        self,
        schema: SchemaSource | None,
        model: str | Path | Language | None,
        threshold: float | None = None,
        precision: float | None = None,
    ) -> None:
        self.saved: list[RelationValidator] = []
        self.nlp, config = spacy.blank("en"), dict[str, Any]()
        if isinstance(model, Language) or (model and is_pipeline(model)):
            self.nlp = model if isinstance(model, Language) else load_pipeline(model)
            self.saved = pipes_of(self.nlp, RelationValidator)
            if not self.saved:
                raise RelvalError(f"The pipeline {self.nlp.meta['name']} has no relation_validator")
        elif model:
            config = {"entailment_model": str(model)}
        if threshold is not None:
            check_number("threshold", threshold, 0, 1)
        if precision is not None and (not self.saved or threshold is not None):
            raise RelvalError("--precision needs a calibrated --model, and no --threshold")
        self.thresholds = {
            each: threshold if precision is None else each.threshold_for(precision)
            for each in self.saved
        }
        self.schema = Schema() if schema is None else load_schema(schema)
        self.own: Any = None
        if not self.saved or schema is not None:
            self.own = spacy.blank("xx").add_pipe("relation_validator", config=config)
            self.own.set_schema(self.schema.to_json())
            for each in self.saved:
                self.own.share_model(each)
            # It stands in for a saved zero-shot one, whose bar it keeps to if that is higher.
            bars = [self.thresholds[v] or v.threshold for v in self.saved if v.is_zero_shot]
            self.thresholds[self.own] = max([0.5, *bars]) if threshold is None else threshold

    def shard(self, rows: Iterable[tuple[str, Mapping[str, Any]]]) -> dict[str, Any]:
        done, summary = list(self.rows(rows)), Summary()
        worded = [each.schema for each in self.thresholds if each.is_zero_shot and each.labels]
        for row in done:
            summary.add_document(row["triplets"])
            for label in (triplet["label"] for triplet in row["triplets"] if worded):
                if not any(label in each.schema for each in self.thresholds):
                    summary.counts[OUTSIDE][label] += 1
        return {"rows": done, "summary": vars(summary)}

    def rows(self, rows: Iterable[tuple[str, Mapping[str, Any]]]) -> Iterator[Row]:
        """`rows` come with their place, for error messages."""
        schemas = [validator.schema for validator in self.thresholds]
        for batch in minibatch(rows, ROWS_PER_SHARD):
            located = [_Located(self.nlp, fields.as_object(r, at), at, schemas) for at, r in batch]
            for validator, threshold in self.thresholds.items():
                for each in located:
                    each.doc._.triplets = [
                        triplet
                        for readings in each.readings
                        for triplet in readings
                        if self._asks(validator, triplet.label)
                    ]
                verdicts = validator.check([each.doc for each in located], threshold)
                for each, found in zip(located, verdicts, strict=True):
                    for verdict in found:
                        each.verdicts.setdefault(verdict, []).append(verdict)
            yield from (each.result() for each in located)

    def _asks(self, validator: RelationValidator, label: str) -> bool:
        if self.own is None:
            return True
        if validator is self.own:
            return not any(self._asks(each, label) for each in self.saved) or label in self.schema
        return label not in self.schema if validator.is_zero_shot else label in validator.schema


class _Located:
    """A row whose triplets have been looked up in its text, each in its likeliest places."""

    def __init__(self, nlp: Language, row: Row, where: str, schemas: Sequence[Schema]) -> None:
        self.row = row
        fields.required(row, "triplets", where)
        self.given = fields.objects(row, "triplets", where)
        row = _mended(row, "text", "mentions")
        text = fields.string(row, "text", where)
        check_words(nlp, text, f"{where}: the text")
        asked = [_mended(triplet, "label", *ROLES) for triplet in self.given]
        labels = [fields.string(t, "label", where) for t in asked]
        if not all(label.strip() for label in labels):
            raise RelvalError(f"{where}: a triplet has an empty label")
        types = {(m.start, m.end): m.label for m in read_mentions(text, row, where)[0]}
        self.found = [
            [mention_candidates(text, fields.required(t, role, where), where) for role in ROLES]
            for t in asked
        ]
        mentions = {m for ends in self.found for end in ends for m in end}
        self.doc = make_doc(nlp, text, mentions)
        self.spans = {m: _span(self.doc, m, types) for m in mentions}
        places = Places(self.spans, Sentences(self.doc, self.spans.values()))
        self.readings: list[list[Triplet]] = []
        self.has_more: list[bool] = []
        for label, ends in zip(labels, self.found, strict=True):
            wording = [label, *(s for schema in schemas for s in schema[label].sentences("", ""))]
            chosen = places.likeliest(every := places.of(*ends), wording)
            self.readings.append([Triplet(self.spans[h], label, self.spans[t]) for h, t in chosen])
            self.has_more.append(len(every) > len(chosen) == MOST_PLACES)
        self.verdicts: dict[Triplet, list[Triplet]] = {}

    def result(self) -> Row:
        triplets = []
        for i, given in enumerate(self.given):
            kept = {key: value for key, value in given.items() if key != "reason"}
            judged = self._best(i) if self.readings[i] else self._absent(given, self.found[i])
            triplets.append(kept | judged)
        return {**self.row, "triplets": triplets}

    def _best(self, i: int) -> Row:
        verdicts = [reduce(_agreed, self.verdicts[reading]) for reading in self.readings[i]]
        best = max(verdicts, key=lambda t: (t.valid, t.validity or 0.0))
        if self.has_more[i] and not best.valid:
            best = replace(best, reason=best.reason or TOO_MANY_PLACES)
        valid, validity = (self.given[i].get(key) for key in ("valid", "validity"))
        if valid is False and isinstance(validity, float):
            best = lowered(best, validity, False, REJECTED_BEFORE)
        return {k: v for k, v in best.to_json().items() if k not in ("score", "source", "label")}

    def _absent(self, given: Row, ends: Sequence[Sequence[Mention]]) -> Row:
        row: Row = {"validity": 0.0, "valid": False, "evidence": None}
        for role, found in zip(ROLES, ends, strict=True):
            value = {"text": given[role]} if isinstance(given[role], str) else given[role]
            nowhere = {"text": value.get("text"), "start": None, "end": None}
            row[role] = (
                span_json(self.spans[found[0]])
                if found
                else nowhere | {"label": value.get("label")}
            )
        missing = [role for role, found in zip(ROLES, ends, strict=True) if not found]
        verb = "is" if len(missing) == 1 else "are"
        return row | {"reason": f"{' and '.join(missing)} {verb} not in the text"}


def _mended(row: Row, *keys: str) -> Row:
    """What is read of a row, without halves of a character. The rest is the caller's own."""
    return row | fields.mended({key: row[key] for key in keys if key in row})[0]


def _agreed(one: Triplet, other: Triplet) -> Triplet:
    return lowered(one, other.validity, bool(other.valid), other.reason)


def _span(doc: Doc, mention: Mention, types: Mapping[tuple[int, int], str]) -> Span:
    """With its own type, or else that of the row's mention in the same place."""
    labels = (mention.label, types.get((mention.start, mention.end), UNTYPED))
    label = next((label for label in labels if label != UNTYPED), "")
    return span_of(doc, replace(mention, label=label))
