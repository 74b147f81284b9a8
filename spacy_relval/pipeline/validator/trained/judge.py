"""How a trained validator learns, proposes and scores claims."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from spacy.tokens import Doc, Span
from spacy.training import Example

from ....doc.triplets import Triplet, offsets
from ....doc.votes import RUNNER_UP, read_votes
from ....gold import marks_all_mentions
from ....models.pairs import Pair
from ...candidates.pairs import Candidates
from ...inventory import NO_RELATION
from ...pair_model import PairModel
from ..claims import TOO_FAR, WRONG_TYPES, Claim, Score, log_odds, sigmoid
from .negatives import NegativeSampler
from .wording import Wording

_OWN_PROPOSALS = 3
PairTypes = tuple[str | None, str | None]


@dataclass
class TrainedJudge:
    model: PairModel
    candidates: Candidates
    wording: Wording
    picks: bool
    """Whether "no relation" competes with the claims, in the place of a threshold."""
    sees_types: bool = True

    def __post_init__(self) -> None:
        self.inventory = self.model.inventory

    def learn(self, examples: Sequence[Example], sampler: NegativeSampler, dropout: float) -> float:
        candidates, inventory = self.candidates, self.inventory
        pairs, gold = [], []
        for example in examples:
            doc, mentions = example.reference, candidates.training_mentions(example)
            held, typed = inventory.gold(doc), candidates.pairs(doc, mentions, doc)
            untyped = candidates.pairs(doc, mentions, doc, typed=False) if inventory.types else []
            votes = [*read_votes(doc), *read_votes(example.predicted)]
            drawn = sampler.pairs(typed, untyped, held, {v.pair for v in votes if v.options})
            pairs += drawn
            gold += [held.get(pair.key, inventory.nothing) for pair in drawn]
            if marks_all_mentions(doc):
                misses = sampler.near_misses([p for p in typed if p.key in held], mentions)
                pairs += misses
                gold += [inventory.nothing] * len(misses)
        if not pairs:
            return 0.0
        truths = []
        for i, row in enumerate(gold if self.model.reads_hypotheses else ()):
            options = self.wording.draw(pairs[i], row, sampler)
            pairs[i] = self._worded(pairs[i], options)
            truths.append(list(options.values()))
        loss, scores = self.model.learn(pairs, gold, dropout, truths)
        if self.model.scores_labels:
            for observed in zip(pairs, gold, scores.options, strict=True):
                sampler.observe(*observed)
        return loss

    def propose(
        self, docs: Sequence[Doc], mentions: Sequence[list[Span]], gold: Sequence[Doc | None]
    ) -> list[list[Triplet]]:
        """The label head's few likeliest options for each candidate pair, or else all options."""
        found = [self.candidates.pairs(*each) for each in zip(docs, mentions, gold, strict=True)]
        pairs = [pair for doc_pairs in found for pair in doc_pairs]
        options = [np.flatnonzero(pair.allowed) for pair in pairs]
        if self.model.scores_labels and pairs:
            rows = self.model.predict(pairs).options
            most = max(_OWN_PROPOSALS, self.inventory.groups)
            options = [np.argsort(-row)[: min(most, (row >= RUNNER_UP).sum())] for row in rows]
        each_pair = iter(options)
        return [
            [
                way.between(pair.first, pair.second)
                for pair in doc_pairs
                for option in next(each_pair).tolist()
                for way in self.inventory.vote_options(option, 0.0, False)
            ]
            for doc_pairs in found
        ]

    def score(self, claims: Sequence[Claim], to_read: Sequence[bool]) -> list[Score]:
        """The claims about one pair of mentions are read in one pass."""
        types = list(self._types(claims))
        scores = list(map(self._screen, claims, types, strict=True))
        groups: dict[Any, dict[int, int]] = {}
        for i, claim in enumerate(claims):
            if to_read[i] and not scores[i].reason:
                group = groups.setdefault((id(claim.context.doc), claim.pair), {})
                group[i] = self.inventory.option(claim.triplet)
        if not groups:
            return scores
        pairs, asked = [], []
        for group in groups.values():
            first, options = next(iter(group)), sorted(set(group.values()))
            asks_none = self.picks and self.wording.words_none and claims[first].contested
            asked.append(options + [NO_RELATION] * asks_none)
            pairs.append(self._worded(self._pair(claims[first], types[first], options), asked[-1]))
        read = self.model.predict(pairs)
        rows = zip(groups.values(), asked, read.options, read.hypotheses, read.is_read, strict=True)
        for group, options, labels, hypotheses, is_read in rows:
            worded = dict(zip(options, hypotheses.tolist(), strict=False))
            none = sigmoid(worded[NO_RELATION]) if NO_RELATION in worded else None
            for i, option in group.items():
                # Without the types it was trained on it is less sure, so those are fitted apart.
                kind = "untyped_" if self.inventory.types and None in types[i] else ""
                signals = {f"{kind}hypothesis": worded[option]} if worded else {}
                if self.model.scores_labels:
                    signals[f"{kind}labels"] = log_odds(labels[option])
                answer = replace(scores[i], signals=signals, none=none)
                scores[i] = answer if is_read else Score(reason=TOO_FAR)
        return scores

    def _types(self, claims: Sequence[Claim]) -> Iterable[PairTypes]:
        """A mention without a type takes that of the entity in its place."""
        docs = {id(claim.context.doc): claim.context.doc for claim in claims}
        entities = {(i, offsets(ent)): ent for i, doc in docs.items() for ent in doc.ents}
        for claim in claims:
            doc = id(claim.context.doc)
            first, second = (
                self.candidates.types.own(
                    (m if m.label else entities.get((doc, offsets(m)), m)).label_
                )
                for m in claim.triplet.mentions
            )
            yield (first, second) if self.sees_types else (None, None)

    def _screen(self, claim: Claim, types: PairTypes) -> Score:
        inventory, label = self.inventory, claim.triplet.label
        if label not in inventory.schema or inventory.schema[label].label in inventory.unseen:
            return Score(reason=f"{self.model.name} was not trained on the label {label!r}")
        option = inventory.option(claim.triplet)
        fits = inventory.allowed(*types)[option]
        return Score((claim.pair, inventory.group(option)), None if fits else WRONG_TYPES)

    def _pair(self, claim: Claim, types: PairTypes, options: Sequence[int]) -> Pair:
        allowed = self.inventory.allowed(*types)
        if self.inventory.groups > 1:  # the directions don't compete, so read only those asked
            direction = np.arange(self.inventory.size) // len(self.inventory.labels)
            allowed = allowed & np.isin(direction, direction[list(options)])
        return Pair(*claim.triplet.mentions, claim.context, types, allowed)

    def _worded(self, pair: Pair, options: Iterable[int]) -> Pair:
        if not self.model.reads_hypotheses:
            return pair
        return replace(pair, hypotheses=[self.wording(pair, o, self.inventory) for o in options])
