"""How a trained validator learns, proposes and weighs claims."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from spacy.tokens import Doc, Span

from ....doc.triplets import Triplet, offsets
from ....doc.votes import read_votes
from ....gold import marks_all_mentions
from ....models.marker.shim import Logits, probabilities
from ...base import RelationPipe
from ...candidates.suggester import Pair
from ...classifier.component import RUNNER_UP
from ...settings import ValidatorSettings
from ..claims import TOO_FAR, WRONG_TYPES, Claim, log_odds, sigmoid
from .negatives import NegativeSampler
from .wording import NO_RELATION, hypothesis

_OWN_PROPOSALS = 3


class TrainedJudge:
    weighs_runners_up = True

    def __init__(self, pipe: RelationPipe[ValidatorSettings]) -> None:
        assert pipe.reader is not None
        self.pipe, self.inventory = pipe, pipe.inventory
        self.has_label_head = pipe.reader.has_label_head
        self.has_words = pipe.reader.shape.hypotheses != "none"
        self._sampler: NegativeSampler | None = None

    def learn(self, docs: Sequence[Doc], dropout: float) -> float:
        pipe, inventory = self.pipe, self.inventory
        sampler = self._sampler = self._sampler or NegativeSampler(inventory, pipe.settings)
        nothing = np.zeros(inventory.size, dtype=bool)
        pairs, gold = [], []
        for doc in docs:
            mentions, held = pipe.gold_mentions(doc), inventory.gold(doc)
            typed = pipe.candidates(doc, mentions, doc)[0]
            untyped = pipe.candidates(doc, mentions, doc, typed=False)[0] if inventory.types else []
            suspects = {vote.pair for vote in read_votes(doc) if vote.options}
            drawn = sampler.pairs(typed, untyped, held, suspects)
            pairs += drawn
            gold += [held.get(pair.key, nothing) for pair in drawn]
            if marks_all_mentions(doc):
                misses = sampler.near_misses([p for p in typed if p.key in held], mentions)
                pairs += misses
                gold += [nothing] * len(misses)
        if not pairs:
            return 0.0
        hypotheses = [
            [
                hypothesis(pair, o, inventory, pipe.settings, t)
                for o, t in sampler.options(pair, row)
            ]
            for pair, row in zip(pairs, gold, strict=True)
            if self.has_words
        ]
        loss, logits = pipe.learn(pairs, gold, dropout, hypotheses=hypotheses)
        if self.has_label_head:
            for observed in zip(pairs, gold, self._probabilities(pairs, logits), strict=True):
                sampler.observe(*observed)
        return loss

    def propose(
        self, docs: Sequence[Doc], mentions: Sequence[list[Span]], gold: Sequence[Doc | None]
    ) -> list[list[Triplet]]:
        """The label head's few likeliest options for each candidate pair, or else all options."""
        found = [self.pipe.candidates(*each)[0] for each in zip(docs, mentions, gold, strict=True)]
        pairs = [pair for doc_pairs in found for pair in doc_pairs]
        options = [np.flatnonzero(pair.allowed) for pair in pairs]
        if self.has_label_head and pairs:
            rows = self._probabilities(pairs, self.pipe.read(pairs))
            most = max(_OWN_PROPOSALS, self.inventory.groups)
            options = [np.argsort(-row)[: min(most, (row >= RUNNER_UP).sum())] for row in rows]
        each_pair = iter(options)
        return [
            [
                _triplet(pair, way.label, way.reversed)
                for pair in doc_pairs
                for option in next(each_pair).tolist()
                for way in self.inventory.vote_options(option, 0.0, False)
            ]
            for doc_pairs in found
        ]

    def screen(self, claims: Sequence[Claim]) -> None:
        """Reject one Doc's claims that can't hold, and name the rivals of the others."""
        entities = {offsets(ent): ent for ent in claims[0].context.doc.ents} if claims else {}
        for claim in claims:
            triplet = claim.triplet
            if triplet.label not in self.inventory.schema:
                claim.reason = f"{self.pipe.name} was not trained on the label {triplet.label!r}"
                continue
            claim.types = tuple(
                self.pipe.type_of(m if m.label else entities.get(offsets(m), m))
                for m in claim.mentions
            )
            option = self.inventory.option(triplet)
            claim.rivals = claim.pair, self.inventory.group(option)
            if not self.inventory.allowed(*claim.types)[option]:
                claim.reason = WRONG_TYPES

    def weigh(self, claims: Sequence[Claim]) -> None:
        """Add the network's signals to claims that passed `screen`."""
        inventory, settings = self.inventory, self.pipe.settings
        grouped: dict[Any, list[Claim]] = {}
        for claim in claims:
            grouped.setdefault((id(claim.context.doc), claim.pair), []).append(claim)
        pairs, asked = [], []
        for group in grouped.values():
            options = sorted({inventory.option(claim.triplet) for claim in group})
            pairs.append(self._pair(group[0], options))
            worded_none = settings.wording == "paper" and settings.decision == "pick"
            asked.append(options + [NO_RELATION] * (worded_none and group[0].contested))
        if not pairs:
            return
        hypotheses = [
            [hypothesis(pair, option, inventory, settings) for option in options]
            for pair, options in zip(pairs, asked, strict=True)
            if self.has_words
        ]
        logits = self.pipe.read(pairs, hypotheses=hypotheses)
        rows = self._probabilities(pairs, logits)
        for i, group in enumerate(grouped.values()):
            worded = dict(zip(asked[i], logits.hypotheses[i].tolist(), strict=False))
            for claim in group:
                option = inventory.option(claim.triplet)
                if not logits.read[i]:
                    claim.reason = TOO_FAR
                    continue
                # Without the types it was trained on it is less sure, so those are fitted apart.
                kind = "untyped_" if inventory.types and None in claim.types else ""
                if self.has_label_head:
                    claim.signals[f"{kind}labels"] = log_odds(rows[i, option])
                if self.has_words:
                    claim.signals[f"{kind}hypothesis"] = worded[option]
                if NO_RELATION in worded:
                    claim.none = sigmoid(worded[NO_RELATION])

    def _pair(self, claim: Claim, options: Sequence[int]) -> Pair:
        first, second = claim.types
        allowed = self.inventory.allowed(first, second)
        if self.inventory.groups > 1:  # the directions don't compete, so read only those asked
            direction = np.arange(self.inventory.size) // len(self.inventory.labels)
            allowed = allowed & np.isin(direction, direction[list(options)])
        return Pair(*claim.mentions, claim.context, (first, second), allowed)

    def _probabilities(self, pairs: Sequence[Pair], logits: Logits) -> np.ndarray:
        allowed = np.array([pair.allowed for pair in pairs])
        rows = probabilities(logits.labels, allowed, self.inventory.groups)
        return rows[:, :, :-1].reshape(len(pairs), -1)


def _triplet(pair: Pair, label: str, backward: bool) -> Triplet:
    triplet = Triplet(pair.first, label, pair.second)
    return triplet.reversed() if backward else triplet
