"""The components' settings: defaults and checks. docs/components.md says what each does."""

from dataclasses import dataclass, field, fields
from typing import Any, ClassVar

from ..errors import RelvalError, check_choice, check_number
from .candidates.mentions import mention_getter
from .inventory import EXCLUSIVE

DEFAULT_ENCODER = "sentence-transformers/all-MiniLM-L6-v2"
DEFAULT_ENTAILMENT_MODEL = "MoritzLaurer/deberta-v3-base-zeroshot-v2.0"
MAX_DISTANCE = 100


@dataclass(frozen=True)
class Settings:
    encoder: str = DEFAULT_ENCODER
    schema: Any = None
    mentions: Any = "ents"
    type_map: dict[str, str] = field(default_factory=dict)
    threshold: float | None = None
    sentence_window: int = 0
    max_distance: int = MAX_DISTANCE
    max_pairs: int = 5000
    window: int = 192
    reading: str = "sentence"
    markers: str = "typed"
    pooling: str = "spans"
    exclusive: str = "auto"
    freeze_embeddings: bool = True
    frozen_layers: int = 0
    max_learn_rate: float | None = None
    mixed_precision: bool = True

    CONFIGURABLE: ClassVar[tuple[str, ...]] = (
        *("threshold", "mentions", "type_map", "sentence_window", "max_distance", "window"),
        *("max_pairs", "mixed_precision", "max_learn_rate"),
    )
    """What can change after training."""
    BOUND: ClassVar[tuple[str, ...]] = ("encoder", "reading", "markers", "pooling")
    """What the weights depend on."""

    def __post_init__(self) -> None:
        check_choice("reading", self.reading, ("sentence", "pair", "ordered_pair"))
        check_choice("markers", self.markers, ("typed", "plain"))
        check_choice("pooling", self.pooling, ("spans", "entity_start", "cls"))
        check_choice("exclusive", self.exclusive, EXCLUSIVE)
        if self.threshold is not None:
            check_number("threshold", self.threshold, 0, 1)
        check_number("sentence_window", self.sentence_window, 0, whole=True)
        check_number("max_distance", self.max_distance, 0, whole=True)
        check_number("max_pairs", self.max_pairs, 1, whole=True)
        check_number("window", self.window, 16, whole=True)
        check_number("frozen_layers", self.frozen_layers, 0, whole=True)
        if self.max_learn_rate is not None:
            check_number("max_learn_rate", self.max_learn_rate, 0, 1)
        mention_getter(self.mentions)
        try:  # a config holds it as a list of pairs where a name would be no valid key
            object.__setattr__(self, "type_map", dict(self.type_map))
        except (TypeError, ValueError):
            raise RelvalError(
                f"type_map must map type names to type names: {self.type_map!r}"
            ) from None
        if self.pooling == "cls" and self.reading == "sentence":
            raise RelvalError(
                "pooling 'cls' gives one answer a pass: set reading to 'pair' or 'ordered_pair'"
            )

    @classmethod
    def defaults(cls) -> dict[str, Any]:
        return {f.name: getattr(cls(), f.name) for f in fields(cls)}


@dataclass(frozen=True)
class ClassifierSettings(Settings):
    few_shot: bool = False


@dataclass(frozen=True)
class ValidatorSettings(Settings):
    reading: str = "pair"
    entailment_model: str = DEFAULT_ENTAILMENT_MODEL
    hypotheses: str = "auto"
    wording: str = "template"
    decision: str = "mix"
    propose: bool = False
    read_below: float = 1.0
    min_threshold: float = 0.3
    wrong_labels: int = 1
    wrong_mentions: float = 1.5
    wrong_spans: float = 0.7

    CONFIGURABLE = (*Settings.CONFIGURABLE, "decision", "propose", "read_below")
    BOUND = (*Settings.BOUND, "entailment_model", "hypotheses", "wording")

    def __post_init__(self) -> None:
        check_choice("reading", self.reading, ("pair", "ordered_pair"))
        super().__post_init__()
        check_choice("hypotheses", self.hypotheses, ("auto", "packed", "separate", "none"))
        check_choice("wording", self.wording, ("template", "paper"))
        check_choice("decision", self.decision, ("mix", "pick"))
        check_number("min_threshold", self.min_threshold, 0, 1)
        check_number("read_below", self.read_below, 0, 1)
        check_number("wrong_labels", self.wrong_labels, 1, whole=True)
        check_number("wrong_mentions", self.wrong_mentions, 0)
        check_number("wrong_spans", self.wrong_spans, 0, 1)
