"""`relation_validator`: checks whether the text states the triplets on a Doc."""

import json
import warnings
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import asdict, replace
from typing import Any

from spacy.language import Language
from spacy.tokens import Doc
from spacy.training import Example, validate_examples
from spacy.vocab import Vocab
from thinc.api import Optimizer

from ...doc.results import set_verdicts
from ...doc.triplets import Triplet
from ...doc.votes import PROPOSAL, read_votes
from ...errors import RelvalError, check_number
from ...models.entailment.model import EntailmentModel
from ...models.marker.shim import Architecture, PairReader
from ...schema.labels import Schema
from ..base import RelationPipe
from ..config import is_being_loaded
from ..dollars import protect_config
from ..metrics import Gold, score_triplets
from ..scorer import gold_runs, score_weights, spacy_scores
from ..settings import ValidatorSettings
from .calibration import Calibration
from .claims import PROPOSER, Claim, gather_claims
from .decision import decide
from .trained.judge import TrainedJudge
from .zero_shot.judge import ZeroShotJudge


class RelationValidator(RelationPipe[ValidatorSettings]):
    def __init__(
        self, vocab: Vocab, name: str, settings: ValidatorSettings, is_loaded: bool = False
    ) -> None:
        super().__init__(vocab, name, settings, is_loaded)
        self.calibration = Calibration()
        self.pair_counts: Counter[str] = Counter()
        """How many pairs it was "offered" so far, and how many it "read"."""
        self._judge: TrainedJudge | ZeroShotJudge | None = None

    @classmethod
    def zero_shot(
        cls, schema: Schema, beside: Sequence["RelationValidator"] = (), **settings: Any
    ) -> "RelationValidator":
        """One outside any pipeline, which reads with the model of a zero-shot one `beside` it."""
        validator = cls(
            Vocab(), "relation_validator", ValidatorSettings(schema=schema.to_json(), **settings)
        )
        for other in beside:
            validator.share_model(other)
        return validator

    @property
    def is_zero_shot(self) -> bool:
        return isinstance(self.judge, ZeroShotJudge)

    @property
    def judge(self) -> TrainedJudge | ZeroShotJudge:
        if self._judge is None:
            if self.given_schema() is None:
                raise self._untrained()
            self._judge = ZeroShotJudge(self)
        return self._judge

    @property
    def threshold(self) -> float:
        given = self.settings.threshold
        return self.calibration.threshold if given is None else given

    def configure(self, *, precision: float | None = None, **changes: Any) -> None:
        """`precision` sets the threshold that gave it on the development data."""
        if precision is not None:
            if "threshold" in changes:
                raise RelvalError("Give a precision or a threshold, not both")
            changes["threshold"] = self.threshold_for(precision)
        super().configure(**changes)
        if "threshold" in changes:
            self.calibration.precision = precision

    def threshold_for(self, precision: float) -> float:
        return self.calibration.threshold_for(precision, self.settings.min_threshold)

    def initialize(
        self,
        get_examples: Callable[[], Iterable[Example]],
        *,
        nlp: Language | None = None,
        start_from: str | None = None,
        start_name: str | None = None,
    ) -> None:
        """With a schema and no gold triplets, it stays zero-shot. `start_from` is a saved
        pipeline, whose component `start_name` it goes on from."""
        docs = self._gold_docs(get_examples)
        if self.reader or self.given_schema() is None or any(doc._.triplets for doc in docs):
            self._initialize(docs, self._saved_twin(start_from, start_name))
            self._judge, self.calibration = TrainedJudge(self), Calibration()

    def _new_reader(self, shape: Architecture) -> PairReader:
        return super()._new_reader(replace(shape, hypotheses=self.settings.hypotheses))

    def update(
        self,
        examples: Iterable[Example],
        *,
        drop: float = 0.0,
        sgd: Optimizer | None = None,
        losses: dict[str, float] | None = None,
    ) -> dict[str, float]:
        validate_examples(examples, "RelationValidator.update")
        losses = {} if losses is None else losses
        losses.setdefault(self.name, 0.0)
        if isinstance(self.judge, TrainedJudge):
            self.updates += 1
            self.calibration = Calibration()  # it was fitted to other weights
            losses[self.name] += self.judge.learn([eg.reference for eg in examples], drop)
            if sgd:
                self.finish_update(sgd)
        return losses

    def predict(
        self, docs: Iterable[Doc], gold: Sequence[Doc] | None = None
    ) -> list[list[Triplet]]:
        """Each Doc's verdicts, also on runners-up. With `gold`, Docs of the same tokens, it
        proposes between their mentions itself if no classifier has."""
        threshold = None if self.settings.decision == "pick" else self.threshold
        return self._decide(self._claims(list(docs), gold, self.settings.propose), threshold)

    def check(self, docs: Sequence[Doc], threshold: float | None = None) -> list[list[Triplet]]:
        """Verdicts on what the Docs hold, with no proposals of its own. Changes no Doc."""
        if threshold is not None:
            check_number("threshold", threshold, 0, 1)
        claims = self._claims(docs, None, propose=False)
        return self._decide(claims, self.threshold if threshold is None else threshold)

    def _decide(self, claims: list[list[Claim]], threshold: float | None) -> list[list[Triplet]]:
        unread = [c for each in claims for c in each if not c.reason and self._must_read(c)]
        self.pair_counts["read"] += len({(id(c.context.doc), c.pair) for c in unread})
        self.judge.weigh(unread)
        return [decide(each, self.calibration, threshold, self.schema) for each in claims]

    def set_annotations(self, docs: Iterable[Doc], scores: list[list[Triplet]]) -> None:
        for doc, verdicts in zip(docs, scores, strict=True):
            once = set(filter(self._states_once, {verdict.label for verdict in verdicts}))
            set_verdicts(doc, self.name, verdicts, once)

    def _states_once(self, label: str) -> bool:
        if self._inventory:
            return self._inventory.states_once(label)
        return bool(self.schema[label].symmetric)

    def run_with_gold(self, docs: Sequence[Doc], gold: Sequence[Doc]) -> None:
        self.set_annotations(docs, self.predict(docs, gold))

    def score(self, examples: Iterable[Example], **kwargs: Any) -> dict[str, Any]:
        examples = list(examples)
        self.run_with_gold(gold_runs(examples), [example.reference for example in examples])
        return spacy_scores("val", "validated_triplets", examples, self.schema.symmetric)

    def calibrate(self, docs: Sequence[Doc], gold: Sequence[Doc]) -> None:
        """Fit how far to trust each signal, and the threshold. `docs` are copies of the `gold`
        development Docs that hold the classifiers' proposals in the place of the gold."""
        symmetric = self.schema.symmetric
        golds = [Gold(doc, symmetric) for doc in gold]
        claims = [
            [claim for claim in each if not claim.reason and reference.judges(claim.triplet)]
            for each, reference in zip(
                self._claims(docs, gold, self.settings.propose), golds, strict=True
            )
        ]
        self.judge.weigh([claim for each in claims for claim in each])
        weighed = [(c, g) for each, g in zip(claims, golds, strict=True) for c in each]
        weighed = [(claim, reference) for claim, reference in weighed if not claim.reason]
        truth = [reference.states(claim.triplet) for claim, reference in weighed]
        if not any(truth):
            warnings.warn(
                f"{self.name} is not calibrated: no proposal in the development data is right",
                stacklevel=2,
            )
            return
        calibration = Calibration()
        calibration.fit_weights([claim.signals for claim, _ in weighed], truth)
        if self._inventory and self._inventory.types:
            untyped = [replace(claim, types=(None, None), signals={}) for claim, _ in weighed]
            self.judge.weigh(untyped)
            calibration.fit_weights([claim.signals for claim in untyped], truth)

        for claim, _ in weighed:
            if not self._must_read(claim):
                claim.signals = {PROPOSER: claim.signals[PROPOSER]}
        outcomes = [
            (verdict.validity or 0.0, reference.states(verdict))
            for each, reference in zip(claims, golds, strict=True)
            for verdict in reference.scorable(
                verdict for verdict in decide(each, calibration, 0.0, self.schema) if verdict.valid
            )
        ]
        before = score_triplets((g, doc._.triplets) for g, doc in zip(golds, docs, strict=True))
        calibration.fit_threshold(outcomes, before["micro"]["gold"], before["micro"]["p"])
        calibration.threshold = max(calibration.threshold, self.settings.min_threshold)
        self.calibration = calibration
        self._change(threshold=None)

    def balance(self, docs: Iterable[Doc]) -> None:
        """Zero-shot only: even out the labels' templates on unlabelled Docs, which hold mentions
        or proposals as at run time. It matters where labels compete (exclusive="pair")."""
        if not isinstance(self.judge, ZeroShotJudge):
            raise RelvalError(f"{self.name} is trained; only a zero-shot validator is balanced")
        claims = self._claims(list(docs), None, self.settings.propose)
        self.judge.balance([claim for each in claims for claim in each if not claim.reason])
        self.calibration = Calibration()

    def backend(self) -> PairReader | EntailmentModel:
        return self.judge.model if isinstance(self.judge, ZeroShotJudge) else super().backend()

    def share_model(self, other: "RelationValidator") -> None:
        """If both are zero-shot, read with the other's entailment model."""
        if isinstance(self.judge, ZeroShotJudge) and isinstance(other.judge, ZeroShotJudge):
            self._judge = ZeroShotJudge(self, other.judge.model)

    def _claims(
        self, docs: Sequence[Doc], gold: Sequence[Doc] | None, propose: bool
    ) -> list[list[Claim]]:
        judge, settings = self.judge, self.settings
        if isinstance(judge, TrainedJudge):
            self._trained_reader()
        voted = [{v.pair for v in read_votes(doc) if v.stage == PROPOSAL} for doc in docs]
        own: list[list[Triplet]] = [[] for _ in docs]
        if propose or (gold and not any(voted)):
            references: Sequence[Doc | None] = gold or [None] * len(docs)
            mentions = [self.mentions(*each) for each in zip(docs, references, strict=True)]
            own = judge.propose(docs, mentions, references)
        runners_up = judge.weighs_runners_up and settings.decision == "mix"
        claims = [
            gather_claims(d, self.name, runners_up, t) for d, t in zip(docs, own, strict=True)
        ]
        for each, pairs in zip(claims, voted, strict=True):
            judge.screen(each)
            self.pair_counts["offered"] += len(pairs | {claim.pair for claim in each})
        return claims

    def _must_read(self, claim: Claim) -> bool:
        if PROPOSER not in claim.signals:
            return True
        if self.settings.decision == "pick" and claim.unanimous:
            return False
        return self.settings.read_below == 1 or claim.certainty < self.settings.read_below

    def _untrained(self) -> RelvalError:
        return RelvalError(
            f"{super()._untrained()}. To check triplets with no training, give it a schema: "
            "config={'schema': [{'label': 'works_for', 'template': '{head} works for {tail}.'}]}"
        )

    def _save(self) -> tuple[dict[str, Any], dict[str, bytes]]:
        state, files = super()._save()
        if "schema.json" in files and isinstance(self.judge, ZeroShotJudge):
            files |= self.judge.model.to_files()
            state["biases"] = self.judge.biases
        return {**state, "calibration": asdict(self.calibration)}, files

    def _load(self, state: dict[str, Any], files: Mapping[str, bytes]) -> None:
        super()._load(state, files)
        self.calibration = Calibration(**state["calibration"])
        if self.settings.threshold != state["settings"]["threshold"]:
            self.calibration.precision = None
        self._judge = None
        if self.reader is not None:
            self._judge = TrainedJudge(self)
        elif "model.safetensors" in files:
            self._judge = ZeroShotJudge(self, EntailmentModel.from_files(files))
            if self.schema.to_json() == json.loads(files["schema.json"]):
                self._judge.biases = state["biases"]


@Language.factory(
    "relation_validator",
    default_config=ValidatorSettings.defaults(),
    assigns=["doc._.triplets", "doc._.validated_triplets"],
    default_score_weights=score_weights("val"),
)
def make_validator(
    nlp: Language,
    name: str,
    encoder: str,
    entailment_model: str,
    schema: Any,
    mentions: Any,
    type_map: Any,
    threshold: float | None,
    decision: str,
    propose: bool,
    read_below: float,
    min_threshold: float,
    hypotheses: str,
    wording: str,
    wrong_labels: int,
    wrong_mentions: float,
    wrong_spans: float,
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
) -> RelationValidator:
    settings = {k: v for k, v in locals().items() if k not in ("nlp", "name")}
    protect_config(nlp, schema)
    return RelationValidator(
        nlp.vocab, name, ValidatorSettings(**settings), is_being_loaded(nlp, name)
    )
