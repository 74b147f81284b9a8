"""Checking anyone's triplets: rows of native JSONL in, the same rows out with verdicts."""

from bisect import bisect_left
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import spacy
from spacy.language import Language
from spacy.tokens import Doc, Span
from spacy.util import minibatch

from ..corpus import fields
from ..corpus.docs import make_doc
from ..corpus.limits import check_words
from ..corpus.locate import closest_pair
from ..corpus.native import mention_candidates, read_mentions
from ..corpus.record import Mention
from ..errors import RelvalError
from ..gold import UNTYPED
from ..pipeline.gold_run import pipes_of
from ..pipeline.sentences import Sentences
from ..pipeline.validator import RelationValidator
from ..schema import SchemaSource
from ..sharding.shards import Work, digest
from ..triplets import Triplet, span_json
from .loading import is_pipeline, load_pipeline, model_identity, use_gpu

SENTENCES_APART = 2
"""Occurrences of a head and a tail are tried together up to this many sentences apart."""
NEAREST = 4
"""For each occurrence of a head, this many of the tail on either side are tried."""
ROWS_PER_SHARD = 64
ROLES = ("head", "tail")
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
    """A shard's items are rows with their places. Its result is the rows with their verdicts."""

    schema: list[dict[str, Any]] | None
    model: str | None
    threshold: float | None = None
    precision: float | None = None
    gpu_id: int = -1

    def fingerprint(self) -> str:
        settings = self.schema, self.threshold, self.precision
        return digest("validate", settings, model_identity(self.model))

    def start(self) -> Work:
        use_gpu(self.gpu_id)
        validator = RowValidator(self.schema, self.model, self.threshold)
        if self.precision is not None:
            if validator.saved is None or self.threshold is not None:
                raise RelvalError("--precision needs a calibrated --model, and no --threshold")
            validator.threshold = validator.saved.calibration.threshold_for(self.precision)
        return lambda rows: list(validator.rows(rows))


class RowValidator:
    def __init__(
        self,
        schema: SchemaSource | None,
        model: str | Path | Language | None,
        threshold: float | None = None,
    ) -> None:
        """A trained validator checks the labels that it knows. With a schema beside it, the
        others are checked zero-shot."""
        self.threshold = threshold
        self.saved: RelationValidator | None = None
        self.nlp, config = spacy.blank("en"), {}
        if isinstance(model, Language) or (model and is_pipeline(model)):
            self.nlp = model if isinstance(model, Language) else load_pipeline(model)
            validators = pipes_of(self.nlp, RelationValidator)
            if not validators:
                raise RelvalError(f"The pipeline {self.nlp.meta['name']} has no relation_validator")
            self.saved = validators[-1]
        elif model:
            config = {"entailment_model": str(model)}
        self.zero_shot: Any = None
        if self.saved is None or schema is not None:
            self.zero_shot = spacy.blank("en").add_pipe("relation_validator", config=config)
            self.zero_shot.set_schema([] if schema is None else schema)
            if self.saved is not None:
                self.zero_shot.share_model(self.saved)

    def rows(self, rows: Iterable[tuple[str, Mapping[str, Any]]]) -> Iterator[Row]:
        """`rows` come with their place, for error messages."""
        for batch in minibatch(rows, ROWS_PER_SHARD):
            located = [_Located(self.nlp, fields.as_object(row, at), at) for at, row in batch]
            for validator in filter(None, (self.saved, self.zero_shot)):
                for each in located:
                    each.doc._.triplets = [
                        triplet
                        for readings in each.readings
                        for triplet in readings
                        if self._validator_for(triplet.label) is validator
                    ]
                verdicts = validator.check([each.doc for each in located], self.threshold)
                for each, found in zip(located, verdicts, strict=True):
                    each.verdicts.update((verdict, verdict) for verdict in found)
            yield from (each.result() for each in located)

    def _validator_for(self, label: str) -> RelationValidator:
        if self.saved and (self.zero_shot is None or label in self.saved.labels):
            return self.saved
        return self.zero_shot


class _Located:
    """A row whose triplets have been looked up in its text, each in all its possible places."""

    def __init__(self, nlp: Language, row: Row, where: str) -> None:
        self.row = row
        text = fields.string(row, "text", where)
        check_words(nlp, text, f"{where}: the text")
        fields.required(row, "triplets", where)
        self.given = list(fields.objects(row, "triplets", where))
        labels = [fields.string(t, "label", where) for t in self.given]
        if not all(label.strip() for label in labels):
            raise RelvalError(f"{where}: a triplet has an empty label")
        types = {(m.start, m.end): m.label for m in read_mentions(text, row, where)[0]}
        self.found = [
            [mention_candidates(text, fields.required(t, role, where), where) for role in ROLES]
            for t in self.given
        ]
        mentions = {m for ends in self.found for end in ends for m in end}
        self.doc = make_doc(nlp, text, mentions)
        self.spans = {m: _span(self.doc, m, types) for m in mentions}
        sentences = Sentences(self.doc, self.spans.values())
        self.readings = [
            [
                Triplet(self.spans[head], label, self.spans[tail])
                for head, tail in self._pairs(heads, tails, sentences)
            ]
            for label, (heads, tails) in zip(labels, self.found, strict=True)
        ]
        self.verdicts: dict[Triplet, Triplet] = {}

    def _pairs(
        self, heads: Sequence[Mention], tails: Sequence[Mention], sentences: Sentences
    ) -> list[tuple[Mention, Mention]]:
        """The occurrences that stand near each other, nearest first; or else the closest two."""
        if not heads or not tails:
            return []
        near = [
            (head, tail)
            for head in heads
            for place in [bisect_left(tails, head)]
            for tail in tails[max(0, place - NEAREST) : place + NEAREST]
            if (head.end <= tail.start or tail.end <= head.start)
            and sentences.apart(self.spans[head], self.spans[tail]) <= SENTENCES_APART
        ]
        near.sort(key=lambda pair: abs(pair[0].start - pair[1].start))
        return near or [closest_pair(heads, tails) or (heads[0], tails[0])]

    def result(self) -> Row:
        triplets = []
        for given, ends, readings in zip(self.given, self.found, self.readings, strict=True):
            kept = {key: value for key, value in given.items() if key != "reason"}
            if readings:
                verdicts = [self.verdicts[reading] for reading in readings]
                best = max(verdicts, key=lambda t: (t.valid, t.validity or 0.0)).to_json()
                del best["score"], best["source"]
                triplets.append(kept | best)
            else:
                triplets.append(kept | self._absent(given, ends))
        return {**self.row, "triplets": triplets}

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


def _span(doc: Doc, mention: Mention, types: Mapping[tuple[int, int], str]) -> Span:
    """With its own type, or else that of the row's mention in the same place."""
    labels = (mention.label, types.get((mention.start, mention.end), UNTYPED))
    label = next((label for label in labels if label != UNTYPED), "")
    span = doc.char_span(mention.start, mention.end, label)
    assert span is not None
    return span
