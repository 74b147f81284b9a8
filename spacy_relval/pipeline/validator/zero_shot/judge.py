"""How a validator that has only a schema proposes and weighs claims."""

from collections import defaultdict
from collections.abc import Sequence
from statistics import fmean

from spacy.tokens import Doc, Span

from ....doc.plain_spans import PlainSpan, name_of
from ....doc.sentences import Sentences
from ....doc.triplets import Triplet
from ....errors import RelvalError
from ....models.entailment.model import EntailmentModel, Question
from ...base import RelationPipe
from ...metrics import Gold
from ...settings import ValidatorSettings
from ..claims import ENTAILMENT, TOO_FAR, WRONG_TYPES, Claim

BIAS_SHARE = 0.5
"""A label's mean also rises with how often it is true, so only this much of it is taken off."""


class ZeroShotJudge:
    weighs_runners_up = False

    def __init__(
        self, pipe: RelationPipe[ValidatorSettings], model: EntailmentModel | None = None
    ) -> None:
        self.pipe = pipe
        self._model = model
        self.biases: dict[str, float] = {}

    @property
    def model(self) -> EntailmentModel:
        """Loaded on first use: `spacy.load` makes the component before it reads the saved one."""
        if self._model is None:
            self._model = EntailmentModel.from_pretrained(self.pipe.settings.entailment_model)
        return self._model

    def propose(
        self, docs: Sequence[Doc], mentions: Sequence[list[Span]], gold: Sequence[Doc | None]
    ) -> list[list[Triplet]]:
        """Every label for every nearby pair whose types it accepts."""
        proposals = []
        for doc, spans, reference in zip(docs, mentions, gold, strict=True):
            pairs = self.pipe.nearby(spans, Sentences(doc, spans), reference)
            triplets = [
                Triplet(head, spec.label, tail)
                for one, other in pairs
                if one.text.casefold() != other.text.casefold()
                for spec in self.pipe.schema
                for head, tail in [(one, other), (other, one)][: 1 if spec.symmetric else 2]
                if spec.accepts(self._type(head), self._type(tail))
            ]
            if reference is not None:
                triplets = Gold(reference, self.pipe.schema.symmetric).scorable(triplets)
            proposals.append(triplets)
        return proposals

    def screen(self, claims: Sequence[Claim]) -> None:
        for claim in claims:
            triplet = claim.triplet
            spec = self.pipe.schema[triplet.label]
            if not spec.accepts(self._type(triplet.head), self._type(triplet.tail)):
                claim.reason = WRONG_TYPES
            if self.pipe.settings.exclusive == "pair":
                claim.rivals = claim.pair
            elif not claim.proposed:  # of its own two guesses at the direction, the better stands
                claim.rivals = claim.pair, spec.label

    def weigh(self, claims: Sequence[Claim]) -> None:
        """A triplet is as well supported as the best of its templates."""
        asked = [self._questions(claim) for claim in claims]
        questions = [question for each in asked for question in each]
        mixed_precision = self.pipe.settings.mixed_precision
        answers = iter(self.model.log_odds(questions, mixed_precision) if questions else ())
        for claim, each in zip(claims, asked, strict=True):
            scores = [score for score in (next(answers) for _ in each) if score is not None]
            if scores:
                claim.signals[ENTAILMENT] = max(scores) - self.biases.get(self._label(claim), 0.0)
            else:
                claim.reason = TOO_FAR

    def balance(self, claims: Sequence[Claim]) -> None:
        """Take a label's mean log-odds on unlabelled pairs as a sign of its templates' bias."""
        self.biases = {}
        self.weigh(claims)
        scores = defaultdict(list)
        for claim in claims:
            if claim.reason is None:
                scores[self._label(claim)].append(claim.signals[ENTAILMENT])
        if len(scores) < 2:
            raise RelvalError("Balancing needs text with candidates for two labels or more")
        means = {label: fmean(values) for label, values in scores.items()}
        centre = fmean(means.values())
        self.biases = {label: BIAS_SHARE * (mean - centre) for label, mean in means.items()}

    def _questions(self, claim: Claim) -> list[Question]:
        triplet, context = claim.triplet, PlainSpan(claim.context)
        spec = self.pipe.schema[triplet.label]
        head, tail = claim.mentions if spec.symmetric else (triplet.head, triplet.tail)
        start, *_, end = sorted([*context.place_of(head), *context.place_of(tail)])
        hypotheses = spec.sentences(name_of(head), name_of(tail))
        return [Question(context.text, start, end, text) for text in hypotheses]

    def _label(self, claim: Claim) -> str:
        return self.pipe.schema[claim.triplet.label].label

    def _type(self, mention: Span) -> str | None:
        return self.pipe.open_type(mention.label_)
