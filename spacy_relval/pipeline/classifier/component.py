"""`relation_classifier`: proposes triplets between a Doc's mentions."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from spacy.language import Language
from spacy.tokens import Doc, Span
from spacy.training import Example, validate_examples
from spacy.vocab import Vocab
from thinc.api import Optimizer

from ...doc.results import set_proposals
from ...doc.votes import PROPOSAL, Vote
from ...errors import RelvalError
from ...models.marker.shim import Architecture, Logits, PairReader, probabilities
from ..base import RelationPipe
from ..candidates.suggester import Pair
from ..config import is_being_loaded
from ..dollars import protect_config
from ..scorer import gold_runs, score_weights, spacy_scores
from ..settings import ClassifierSettings
from .few_shot import Examples, both_ways

RUNNER_UP = 0.02
"""An answer with at least this probability is kept for the validator to weigh."""


class RelationClassifier(RelationPipe[ClassifierSettings]):
    def __init__(
        self, vocab: Vocab, name: str, settings: ClassifierSettings, is_loaded: bool = False
    ) -> None:
        if settings.few_shot:
            settings = replace(settings, reading="ordered_pair", markers="plain")
        super().__init__(vocab, name, settings, is_loaded)
        self._examples: Examples | None = None

    def initialize(
        self,
        get_examples: Callable[[], Iterable[Example]],
        *,
        nlp: Language | None = None,
        start_from: str | None = None,
        start_name: str | None = None,
    ) -> None:
        """`start_from` is a saved pipeline, whose component `start_name` it goes on from."""
        docs = self._gold_docs(get_examples)
        if self.settings.few_shot:
            self.set_examples(docs)
        else:
            self._initialize(docs, self._saved_twin(start_from, start_name))

    def set_examples(self, docs: Iterable[Doc]) -> None:
        """Few-shot only: label pairs by these gold Docs from now on, with no training."""
        if not self.settings.few_shot:
            raise RelvalError(f"Examples need config={{'few_shot': True}} on {self.name}")
        docs = list(docs)
        self._initialize(docs)
        self.updates = 1
        pairs, gold = [], []
        for doc in docs:
            held = self.inventory.gold(doc)
            for pair in self.candidates(doc, self.gold_mentions(doc), doc, typed=False)[0]:
                pairs.append(both_ways(pair) if pair.key in held else pair)
                gold.append(held.get(pair.key, np.zeros_like(pair.allowed)))
        self._examples = Examples.from_pairs(
            pairs, gold, self.statement_vectors(pairs), self.inventory
        )

    def _new_reader(self, shape: Architecture) -> PairReader:
        return PairReader.from_pretrained(self.settings.encoder, shape, not self.settings.few_shot)

    def statement_vectors(self, pairs: Sequence[Pair]) -> np.ndarray:
        passages, rows = self._passages(pairs, (), ())
        return self._trained_reader().vectors(passages, self.settings.window)[rows]

    def _logits(self, pairs: Sequence[Pair], mentions: Sequence[Span]) -> Logits:
        if self._examples is None:
            return self.read(pairs, mentions)
        vectors = self.statement_vectors(pairs)
        labels = self._examples.logits(vectors, len(self.labels))
        logits = Logits(labels, [np.zeros(0)] * len(pairs), np.abs(vectors).sum((1, 2)) > 0)
        return self._in_order(logits, np.arange(len(pairs)))

    def update(
        self,
        examples: Iterable[Example],
        *,
        drop: float = 0.0,
        sgd: Optimizer | None = None,
        losses: dict[str, float] | None = None,
    ) -> dict[str, float]:
        validate_examples(examples, "RelationClassifier.update")
        losses = {} if losses is None else losses
        losses.setdefault(self.name, 0.0)
        if self.settings.few_shot:
            return losses
        nothing = np.zeros(self.inventory.size, dtype=bool)
        pairs, mentions, gold = [], [], []
        for example in examples:
            doc = example.reference
            found, marked = self.candidates(doc, self.gold_mentions(doc), doc)
            held = self.inventory.gold(doc)
            pairs += found
            mentions += marked
            gold += [held.get(pair.key, nothing) for pair in found]
        self.updates += 1
        if pairs:
            losses[self.name] += self.learn(pairs, gold, drop, mentions)[0]
            if sgd:
                self.finish_update(sgd)
        return losses

    def predict(self, docs: Iterable[Doc], gold: Sequence[Doc] | None = None) -> list[list[Vote]]:
        """Each Doc's votes. With `gold`, Docs of the same tokens, their mentions are taken and
        only the pairs that they judge."""
        self._trained_reader()
        docs = list(docs)
        pairs, mentions, owners = [], [], []
        for i, doc in enumerate(docs):
            reference = gold[i] if gold else None
            found, marked = self.candidates(doc, self.mentions(doc, reference), reference)
            pairs += found
            mentions += marked
            owners += [i] * len(found)
        votes: list[list[Vote]] = [[] for _ in docs]
        if pairs:
            logits = self._logits(pairs, mentions)
            allowed = np.array([pair.allowed for pair in pairs])
            rows = probabilities(logits.labels, allowed, self.inventory.groups)
            for owner, pair, row, read in zip(owners, pairs, rows, logits.read, strict=True):
                if read:
                    votes[owner].append(self._vote(pair, row))
        return votes

    def set_annotations(self, docs: Iterable[Doc], scores: list[list[Vote]]) -> None:
        for doc, votes in zip(docs, scores, strict=True):
            set_proposals(doc, self.name, votes)

    def run_with_gold(self, docs: Sequence[Doc], gold: Sequence[Doc]) -> None:
        self.set_annotations(docs, self.predict(docs, gold))

    def score(self, examples: Iterable[Example], **kwargs: Any) -> dict[str, Any]:
        examples = list(examples)
        self.run_with_gold(gold_runs(examples), [example.reference for example in examples])
        return spacy_scores("rel", "triplets", examples, self.schema.symmetric, self.name)

    def _vote(self, pair: Pair, row: np.ndarray) -> Vote:
        """`row` has each group's probabilities, that of "no relation" last."""
        threshold, options = self.settings.threshold, []
        scores, none = row[:, :-1], row[:, -1]
        best = scores.argmax(1)
        floor = RUNNER_UP if threshold is None else min(RUNNER_UP, threshold)
        for option in np.flatnonzero((scores.ravel() >= floor) & pair.allowed).tolist():
            group, i = divmod(option, scores.shape[1])
            score = scores[group, i]
            enough = score > none[group] if threshold is None else score >= threshold
            options += self.inventory.vote_options(option, score, bool(i == best[group] and enough))
        return Vote(pair.first, pair.second, self.name, PROPOSAL, float(none.prod()), (*options,))

    def _untrained(self) -> RelvalError:
        if self.settings.few_shot:
            return RelvalError(f"{self.name} has no examples yet: call its set_examples(docs)")
        return super()._untrained()

    def _save(self) -> tuple[dict[str, Any], dict[str, bytes]]:
        state, files = super()._save()
        return state, files | (self._examples.to_files() if self._examples else {})

    def _load(self, state: dict[str, Any], files: Mapping[str, bytes]) -> None:
        super()._load(state, files)
        self._examples = Examples.from_files(files)


@Language.factory(
    "relation_classifier",
    default_config=ClassifierSettings.defaults(),
    assigns=["doc._.triplets"],
    default_score_weights=score_weights("rel"),
)
def make_classifier(
    nlp: Language,
    name: str,
    encoder: str,
    schema: Any,
    mentions: Any,
    type_map: Any,
    threshold: float | None,
    sentence_window: int,
    max_distance: int,
    max_pairs: int,
    window: int,
    reading: str,
    markers: str,
    pooling: str,
    exclusive: str,
    freeze_embeddings: bool,
    frozen_layers: int,
    max_learn_rate: float | None,
    mixed_precision: bool,
    few_shot: bool,
) -> RelationClassifier:
    settings = {k: v for k, v in locals().items() if k not in ("nlp", "name")}
    protect_config(nlp, schema)
    return RelationClassifier(
        nlp.vocab, name, ClassifierSettings(**settings), is_being_loaded(nlp, name)
    )
