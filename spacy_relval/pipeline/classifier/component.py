"""`relation_classifier`: proposes triplets between a Doc's mentions."""

from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from spacy.language import Language
from spacy.tokens import Doc
from spacy.training import Example

from spacy_relval_plugin.settings import ClassifierSettings

from ...doc.results import set_proposals
from ...doc.votes import PROPOSAL, RUNNER_UP, Vote
from ...errors import RelvalError
from ...models.marker.blanks import load_markers
from ...models.pairs import Pair
from ..base import RelationPipe
from ..pair_model import PairScores
from ..serialization import Files, State
from ..settings import checked
from .few_shot import Examples


class RelationClassifier(RelationPipe[ClassifierSettings]):
    marks_mentions = True

    def __init__(
        self, nlp: Language, name: str, settings: ClassifierSettings, scorer: Callable | None = None
    ) -> None:
        if checked(settings).few_shot:
            settings = replace(settings, reading="ordered_pair", markers="plain")
        super().__init__(nlp, name, settings, scorer)
        self._examples: Examples | None = None

    def set_examples(self, docs: Iterable[Doc]) -> None:
        """Few-shot only: label pairs by these gold Docs from now on, with no training."""
        if not (self.settings.few_shot and self.marker):
            raise RelvalError(f"Examples need config={{'few_shot': True}} on {self.name}")
        docs = list(docs)
        super()._initialize(docs)
        if not load_markers(encoder := self.marker.network.encoder, self.settings.encoder):
            encoder.roles.weight.data.zero_()  # random ones that are never trained are only noise
        candidates, pairs, gold = self.candidates, [], []
        for doc in docs:
            held = self.inventory.gold(doc)
            for pair in candidates.pairs(doc, candidates.gold_mentions(doc), doc, typed=False):
                pairs.append(
                    replace(pair, allowed=~self.inventory.nothing) if pair.key in held else pair
                )
                gold.append(held.get(pair.key, self.inventory.nothing))
        vectors = self.marker.vectors(pairs)
        self._examples, self.updates = Examples.from_pairs(pairs, gold, vectors, self.inventory), 1

    def predict(self, docs: Iterable[Doc], gold: Sequence[Doc] | None = None) -> list[list[Vote]]:
        """Each Doc's votes. With `gold`, Docs of the same tokens, their mentions are taken and
        only the pairs that they judge."""
        self._require_trained()
        candidates, votes, asked = self.candidates, list[list[Vote]](), []
        for i, doc in enumerate(docs):
            reference = gold[i] if gold else None
            votes.append([])
            asked += [
                (i, p) for p in candidates.pairs(doc, self.mentions(doc, reference), reference)
            ]
        if asked:
            scores = self._scores([pair for _, pair in asked])
            for (i, pair), groups, is_read in zip(
                asked, scores.groups, scores.is_read, strict=True
            ):
                if is_read:
                    votes[i].append(self._vote(pair, groups))
        return votes

    def set_annotations(self, docs: Iterable[Doc], scores: list[list[Vote]]) -> None:
        for doc, votes in zip(docs, scores, strict=True):
            set_proposals(doc, self.name, votes)

    def _scores(self, pairs: Sequence[Pair]) -> PairScores:
        if self._examples is None or self.marker is None:
            return self.pair_model.predict(pairs)
        vectors = self.marker.vectors(pairs)
        logits = self._examples.logits(vectors, len(self.labels))
        logits[~vectors.any((1, 2))] = np.nan
        return self.pair_model.scores(pairs, logits)

    def _vote(self, pair: Pair, groups: np.ndarray) -> Vote:
        threshold, options = self.settings.threshold, []
        scores, none = groups[:, :-1], groups[:, -1]
        best = scores.argmax(1)
        floor = RUNNER_UP if threshold is None else min(RUNNER_UP, threshold)
        for option in np.flatnonzero((scores.ravel() >= floor) & pair.allowed).tolist():
            group, i = divmod(option, scores.shape[1])
            score = scores[group, i]
            enough = score > none[group] if threshold is None else score >= threshold
            options += self.inventory.vote_options(option, score, bool(i == best[group] and enough))
        return Vote(pair.first, pair.second, self.name, PROPOSAL, float(none.prod()), (*options,))

    def _initialize(self, docs: Sequence[Doc], labels: Any = None, start: Any = None) -> None:
        if self.settings.few_shot:
            self.set_examples(docs)
        else:
            super()._initialize(docs, labels, start)

    def _learns(self) -> bool:
        return not self.settings.few_shot

    def _learn(self, examples: Sequence[Example], dropout: float) -> float:
        candidates, pairs, gold = self.candidates, [], []
        for example in examples:
            doc, held = example.reference, self.inventory.gold(example.reference)
            found = candidates.pairs(doc, candidates.training_mentions(example), doc)
            pairs += found
            gold += [held.get(pair.key, self.inventory.nothing) for pair in found]
        return self.pair_model.learn(pairs, gold, dropout)[0] if pairs else 0.0

    def _untrained(self) -> RelvalError:
        if self.settings.few_shot:
            return RelvalError(f"{self.name} has no examples yet: call its set_examples(docs)")
        return super()._untrained()

    def _save(self, parts: Collection[str]) -> tuple[State, Files]:
        state, files = super()._save(parts)
        return state, files | (
            self._examples.to_files() if self._examples and "model" in parts else {}
        )

    def _load(self, parts: Collection[str], state: State, files: Files) -> None:
        super()._load(parts, state, files)
        if "model" in parts:
            self._examples = Examples.from_files(files)
