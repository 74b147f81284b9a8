"""How a validator that has only a schema proposes and scores claims."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from statistics import fmean

from more_itertools import map_reduce
from spacy.tokens import Doc, Span

from ....doc.plain import PlainSpan, name_of
from ....doc.sentences import Sentences
from ....doc.triplets import Triplet
from ....errors import RelvalError
from ....models.entailment.model import Entailment, Question
from ....schema.labels import LabelSpec, Schema
from ...candidates.pairs import Candidates
from ...metrics import Gold
from ..claims import ENTAILMENT, TOO_FAR, WRONG_TYPES, Claim, Score

BIAS_SHARE = 0.5
"""A label's mean also rises with how often it is true, so only this much of it is taken off."""


@dataclass
class ZeroShotJudge:
    entailment: Entailment
    candidates: Candidates
    biases: Mapping[str, float]

    def __post_init__(self) -> None:
        self.schema = self.candidates.types.schema

    def propose(
        self, docs: Sequence[Doc], mentions: Sequence[list[Span]], gold: Sequence[Doc | None]
    ) -> list[list[Triplet]]:
        """Every label for every suggested pair whose types it accepts."""
        proposals = []
        for doc, spans, reference in zip(docs, mentions, gold, strict=True):
            pairs = self.candidates.suggested(spans, Sentences(doc, spans), reference is not None)
            triplets = [
                Triplet(head, spec.label, tail)
                for one, other in pairs
                if one.text.casefold() != other.text.casefold()
                for spec in self.schema
                for head, tail in [(one, other), (other, one)][: 1 if spec.symmetric else 2]
                if self._fits(spec, head, tail)
            ]
            if reference is not None:
                triplets = [*Gold(reference, self.schema.symmetric).facts(triplets).values()]
            proposals.append(triplets)
        return proposals

    def score(self, claims: Sequence[Claim], to_read: Sequence[bool]) -> list[Score]:
        """A triplet is as well supported as the best of its templates."""
        scores = list(map(self._screen, claims))
        asked = {
            i: self._questions(claim)
            for i, claim in enumerate(claims)
            if to_read[i] and not scores[i].reason
        }
        questions = [question for each in asked.values() for question in each]
        answers = iter(self.entailment(questions) if questions else ())
        for i, each in asked.items():
            found = [float(odds) for odds in (next(answers) for _ in each) if odds is not None]
            if found:
                bias = self.biases.get(self.schema[claims[i].triplet.label].label, 0.0)
                scores[i] = replace(scores[i], signals={ENTAILMENT: max(found) - bias})
            else:
                scores[i] = Score(reason=TOO_FAR)
        return scores

    def _screen(self, claim: Claim) -> Score:
        spec = self.schema[claim.triplet.label]
        if not self._fits(spec, claim.triplet.head, claim.triplet.tail):
            return Score(reason=WRONG_TYPES)
        if self.candidates.settings.exclusive == "pair":
            return Score(claim.pair)
        # Of its own two guesses at the direction, the better stands.
        return Score(None if claim.proposed else (claim.pair, spec.label))

    def _questions(self, claim: Claim) -> list[Question]:
        triplet, context = claim.triplet, PlainSpan(claim.context)
        spec = self.schema[triplet.label]
        head, tail = claim.triplet.mentions if spec.symmetric else (triplet.head, triplet.tail)
        start, *_, end = sorted([*context.place_of(head), *context.place_of(tail)])
        hypotheses = spec.sentences(name_of(head), name_of(tail))
        return [Question(context.text, start, end, text) for text in hypotheses]

    def _fits(self, spec: LabelSpec, head: Span, tail: Span) -> bool:
        types = self.candidates.types
        return spec.accepts(types.open(head.label_), types.open(tail.label_))


def label_biases(scored: Iterable[tuple[Claim, Score]], schema: Schema) -> dict[str, float]:
    """A label's mean log-odds on unlabelled pairs is a sign of its templates' bias."""
    read = ((c.triplet.label, s.signals[ENTAILMENT]) for c, s in scored if s.signals)
    means = map_reduce(read, lambda each: schema[each[0]].label, lambda each: each[1], fmean)
    if len(means) < 2:
        raise RelvalError("Balancing needs text with candidates for two labels or more")
    centre = fmean(means.values())
    return {label: BIAS_SHARE * (mean - centre) for label, mean in means.items()}
