"""`relation_validator`: checks whether the text states the triplets on a Doc."""

import json
import warnings
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import asdict, replace
from typing import Any

from spacy.language import Language
from spacy.tokens import Doc
from spacy.training import Example

from spacy_relval_plugin.settings import ValidatorSettings

from ...doc.results import set_verdicts
from ...doc.triplets import Triplet
from ...doc.votes import PROPOSAL, votes_by_pair
from ...errors import RelvalError, check_number
from ...models.entailment.model import Entailment, EntailmentModel, HuggingFaceEntailment
from ...models.marker.shim import ARCHITECTURE_FILE, MarkerShim
from ..base import RelationPipe
from ..metrics import Gold, score_triplets
from ..serialization import Files, State
from ..settings import BLOCKS, TRAINED_ONLY, chosen, values_of
from .calibration import Calibration
from .claims import SAME_MENTION, TOO_FAR, Claim, Score, gather_claims
from .decision import decide
from .trained.judge import TrainedJudge
from .trained.negatives import NegativeSampler
from .trained.wording import make_wording
from .zero_shot.judge import ZeroShotJudge, label_biases


class RelationValidator(RelationPipe[ValidatorSettings]):
    def __init__(
        self, nlp: Language, name: str, settings: ValidatorSettings, scorer: Callable | None = None
    ) -> None:
        self.entailment: Entailment = settings.entailment or HuggingFaceEntailment()
        self.biases: dict[str, float] = {}
        self.calibration = Calibration()
        self.pair_counts: Counter[str] = Counter()
        """How many pairs it was "offered" so far, and how many it "read"."""
        self._sampler: NegativeSampler | None = None
        self._has_run_zero_shot = False
        super().__init__(nlp, name, settings, scorer)
        make_wording(settings)
        if self.marker and self.marker.settings.reading == "sentence":
            raise RelvalError("A validator's model needs reading 'pair' or 'ordered_pair'")
        if chosen(settings, ("entailment", "entailment_model")) and not self._block.is_saved:
            self._refuse(chosen(settings, TRAINED_ONLY))

    @property
    def is_zero_shot(self) -> bool:
        return self._inventory is None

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
        if self.is_zero_shot and self._has_run_zero_shot:
            self._refuse([key for key in changes if key in TRAINED_ONLY])
        super().configure(**changes)
        if "threshold" in changes:
            self.calibration.precision = precision

    def threshold_for(self, precision: float) -> float:
        return self.calibration.threshold_for(precision, self.settings.min_threshold)

    def predict(
        self, docs: Iterable[Doc], gold: Sequence[Doc] | None = None
    ) -> list[list[Triplet]]:
        """Each Doc's verdicts, also on runners-up. With `gold`, Docs of the same tokens, it
        proposes between their mentions itself if no classifier has."""
        threshold = None if self.settings.decision == "pick" else self.threshold
        return self._verdicts(self._claims(list(docs), gold, self.settings.propose), threshold)

    def check(self, docs: Sequence[Doc], threshold: float | None = None) -> list[list[Triplet]]:
        """Verdicts on what the Docs hold, with no proposals of its own. Changes no Doc."""
        threshold = self.threshold if threshold is None else threshold
        check_number("threshold", threshold, 0, 1)
        return self._verdicts(self._claims(docs, None, propose=False), threshold)

    def set_annotations(self, docs: Iterable[Doc], scores: list[list[Triplet]]) -> None:
        both_ways = self._inventory.both_ways if self._inventory else ()
        for doc, verdicts in zip(docs, scores, strict=True):
            specs = {t.label: self.schema[t.label] for t in verdicts}.items()
            once = {
                label for label, spec in specs if spec.symmetric and spec.label not in both_ways
            }
            set_verdicts(doc, self.name, verdicts, once)

    def calibrate(self, docs: Sequence[Doc], gold: Sequence[Doc]) -> None:
        """Fit how far to trust each signal, and the threshold. `docs` are copies of the `gold`
        development Docs that hold the classifiers' proposals in the place of the gold."""
        golds = [Gold(doc, self.schema.symmetric) for doc in gold]
        claims = zip(self._claims(docs, gold, self.settings.propose), golds, strict=True)
        judged = [[c for c in each if reference.judges(c.triplet)] for each, reference in claims]
        scored = [[(c, s) for c, s in each if not s.reason] for each in self._score(judged)]
        truth = [
            g.states(c.triplet) for each, g in zip(scored, golds, strict=True) for c, _ in each
        ]
        if not any(truth):
            warnings.warn(
                f"{self.name} is not calibrated: no proposal in the development data is right",
                stacklevel=2,
            )
            return
        calibration, every = Calibration(), [pair for each in scored for pair in each]
        calibration.fit_weights([{**c.signals, **s.signals} for c, s in every], truth)
        if self._inventory and self._inventory.types:
            judge = replace(self._trained_judge(), sees_types=False)
            untyped = judge.score([claim for claim, _ in every], [True] * len(every))
            calibration.fit_weights([score.signals for score in untyped], truth)

        outcomes = []
        for each, reference in zip(scored, golds, strict=True):
            as_run = [(c, s if self._must_read(c) else replace(s, signals={})) for c, s in each]
            kept = [t for t in decide(as_run, calibration, 0.0, self.schema) if t.valid]
            outcomes += [
                (t.validity or 0.0, reference.states(t)) for t in reference.facts(kept).values()
            ]
        before = score_triplets((g, doc._.triplets) for g, doc in zip(golds, docs, strict=True))
        calibration.fit_threshold(outcomes, before["micro"]["gold"], before["micro"]["p"])
        calibration.threshold = max(calibration.threshold, self.settings.min_threshold)
        self.calibration = calibration
        self._change(threshold=None)

    def balance(self, docs: Iterable[Doc]) -> None:
        """Zero-shot only: even out the labels' templates on unlabelled Docs, which hold mentions
        or proposals as at run time. It matters where labels compete (exclusive="pair")."""
        if not self.is_zero_shot:
            raise RelvalError(f"{self.name} is trained; only a zero-shot validator is balanced")
        self.biases = {}
        scored = self._score(self._claims(list(docs), None, self.settings.propose))
        self.biases = label_biases([pair for each in scored for pair in each], self.schema)
        self.calibration = Calibration()

    def backend(self) -> MarkerShim | EntailmentModel:
        if not self.is_zero_shot:
            return super().backend()
        if not isinstance(self.entailment, HuggingFaceEntailment):
            raise RelvalError(f"{self.name} has a back end of your own, which can't be optimised")
        return self.entailment.model

    def share_model(self, other: RelationValidator) -> None:
        """If the other is zero-shot, read with its back end."""
        if other.is_zero_shot:
            self.entailment = other.entailment
            self._change(**values_of(other.settings, BLOCKS["entailment"]))

    def _judge(self) -> TrainedJudge | ZeroShotJudge:
        if not self.is_zero_shot:
            self._require_trained()
            return self._trained_judge()
        if self.given_schema() is None:
            raise self._untrained()
        if not self._has_run_zero_shot:
            self._refuse(chosen(self.settings, TRAINED_ONLY))
            self._has_run_zero_shot = True
        return ZeroShotJudge(self.entailment, self.candidates, self.biases)

    def _trained_judge(self) -> TrainedJudge:
        picks = self.settings.decision == "pick"
        return TrainedJudge(self.pair_model, self.candidates, make_wording(self.settings), picks)

    def _claims(
        self, docs: Sequence[Doc], gold: Sequence[Doc] | None, propose: bool
    ) -> list[list[Claim]]:
        judge, votes = self._judge(), [votes_by_pair(doc, PROPOSAL) for doc in docs]
        own: list[list[Triplet]] = [[] for _ in docs]
        if propose or (gold and not any(votes)):
            references: Sequence[Doc | None] = gold or [None] * len(docs)
            mentions = [self.mentions(*each) for each in zip(docs, references, strict=True)]
            own = judge.propose(docs, mentions, references)
        runners_up, claims = not self.is_zero_shot and self.settings.decision == "mix", []
        for doc, cast, triplets in zip(docs, votes, own, strict=True):
            claims.append(gather_claims(doc, cast, triplets, self.name, runners_up))
            self.pair_counts["offered"] += len(cast.keys() | {claim.pair for claim in claims[-1]})
        return claims

    def _score(
        self, claims: Sequence[Sequence[Claim]], must_read: Callable[[Claim], bool] = bool
    ) -> list[list[tuple[Claim, Score]]]:
        """All Docs' claims go to the judge together."""
        every = [claim for each in claims for claim in each]
        are_two = [first != second for first, second in (claim.pair for claim in every)]
        to_read = [two and must_read(claim) for claim, two in zip(every, are_two, strict=True)]
        scores = (
            score if two or score.reason else Score(reason=SAME_MENTION)
            for score, two in zip(self._judge().score(every, to_read), are_two, strict=True)
        )
        return [[(claim, next(scores)) for claim in each] for each in claims]

    def _verdicts(self, claims: list[list[Claim]], threshold: float | None) -> list[list[Triplet]]:
        scored = self._score(claims, self._must_read)
        for each in scored:
            read = {claim.pair for claim, score in each if score.signals or score.reason == TOO_FAR}
            self.pair_counts["read"] += len(read)
        return [decide(each, self.calibration, threshold, self.schema) for each in scored]

    def _must_read(self, claim: Claim) -> bool:
        if not claim.signals:
            return True
        if self.settings.decision == "pick" and claim.unanimous:
            return False
        return self.settings.read_below == 1 or claim.certainty < self.settings.read_below

    def _initialize(self, docs: Sequence[Doc], labels: Any = None, start: Any = None) -> None:
        """With a schema, and nothing that speaks of training, it stays zero-shot."""
        has_labels = labels or self._has_added_labels or any(doc._.triplets for doc in docs)
        has_settings = chosen(self.settings, TRAINED_ONLY) and not self._has_run_zero_shot
        if has_labels or has_settings or self._inventory or self.given_schema() is None:
            super()._initialize(docs, labels, start)
            self.calibration, self._sampler = Calibration(), None

    def _learns(self) -> bool:
        return not self.is_zero_shot or self.given_schema() is None

    def _learn(self, examples: Sequence[Example], dropout: float) -> float:
        self.calibration = Calibration()  # it was fitted to other weights
        if self._sampler is None or self._sampler.inventory is not self.inventory:
            self._sampler = NegativeSampler(self.inventory, self.settings)
        return self._trained_judge().learn(examples, self._sampler, dropout)

    def _change(self, **changes: Any) -> None:
        super()._change(**changes)
        own, settings = self.entailment, self.settings
        if isinstance(own, HuggingFaceEntailment) and settings.entailment is None:
            own.name, own.mixed_precision = settings.entailment_model, settings.mixed_precision

    def _refuse(self, trained_only: Sequence[str]) -> None:
        if trained_only:
            raise RelvalError(
                f"{self.name} is zero-shot, where {' and '.join(trained_only)} can have no effect: "
                "leave that out, or train the validator"
            )

    def _untrained(self) -> RelvalError:
        return RelvalError(
            f"{super()._untrained()}. To check triplets with no training, give it a schema: "
            "config={'schema': [{'label': 'works_for', 'template': '{head} works for {tail}.'}]}"
        )

    def _save(self, parts: Collection[str]) -> tuple[State, Files]:
        state, files = super()._save(parts)
        if "cfg" in parts:
            state |= {"calibration": asdict(self.calibration), "biases": self.biases}
        awaits_training = chosen(self.settings, TRAINED_ONLY) and not self._has_run_zero_shot
        is_ready = self.is_zero_shot and self.given_schema() is not None and not awaits_training
        if "model" in parts and is_ready and isinstance(self.entailment, HuggingFaceEntailment):
            files |= self.entailment.model.to_files()
        return state, files

    def _load(self, parts: Collection[str], state: State, files: Files) -> None:
        super()._load(parts, state, files)
        is_zero_shot = "model.safetensors" in files and ARCHITECTURE_FILE not in files
        if "cfg" in parts:
            self.calibration, saved = Calibration(**state["calibration"]), state["settings"]
            if self.settings.threshold != saved["threshold"]:
                self.calibration.precision = None
            is_own = self.schema.to_json() == json.loads(files.get("schema.json", "null"))
            self.biases = state.get("biases", {}) if is_own else {}
            if is_zero_shot:  # formats 1 to 3 could hold settings that had no effect
                given = chosen(self.settings, TRAINED_ONLY)
                self._refuse([k for k in given if getattr(self.settings, k) != saved.get(k)])
                self._has_run_zero_shot = True
        if "model" in parts and is_zero_shot and isinstance(self.entailment, HuggingFaceEntailment):
            self.entailment.model = EntailmentModel.from_files(files)
