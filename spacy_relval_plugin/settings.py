"""The settings of the components and their defaults. docs/components.md says what each does."""

from collections.abc import Callable
from dataclasses import dataclass, field
from inspect import Parameter, signature
from typing import Annotated, Any, Literal

# With the least value, and perhaps the greatest, for `check_fields`.
Count = Annotated[int, 0]
Share = Annotated[float, 0, 1]
Hypotheses = Literal["auto", "packed", "separate", "none"]


@dataclass(frozen=True)
class MarkerSettings:
    """Of the default model."""

    encoder: str = "sentence-transformers/all-MiniLM-L6-v2"
    window: Annotated[int, 16] = 192
    reading: Literal["sentence", "pair", "ordered_pair"] = "sentence"
    markers: Literal["typed", "plain"] = "typed"
    pooling: Literal["spans", "entity_start", "cls"] = "spans"
    freeze_embeddings: bool = True
    frozen_layers: Count = 0
    max_learn_rate: Annotated[float | None, 0, 1] = None
    mixed_precision: bool = True


@dataclass(frozen=True)
class Settings(MarkerSettings):
    model: Any = None
    suggester: Any = None
    schema: Any = None
    mentions: Any = "ents"
    type_map: Any = field(default_factory=dict)
    threshold: Annotated[float | None, 0, 1] = None
    sentence_window: Count = 0
    max_distance: Count = 100
    max_pairs: Annotated[int, 1] = 5000
    exclusive: Literal["auto", "pair", "direction", "none"] = "auto"


@dataclass(frozen=True)
class ClassifierSettings(Settings):
    few_shot: bool = False


@dataclass(frozen=True)
class ValidatorSettings(Settings):
    reading: Literal["pair", "ordered_pair"] = "pair"
    entailment: Any = None
    entailment_model: str = "MoritzLaurer/deberta-v3-base-zeroshot-v2.0"
    hypotheses: Hypotheses = "auto"
    wording: Any = "template"
    decision: Literal["mix", "pick"] = "mix"
    propose: bool = False
    read_below: Share = 1.0
    min_threshold: Share = 0.3
    wrong_labels: Annotated[int, 1] = 1
    wrong_mentions: Annotated[float, 0] = 1.5
    wrong_spans: Share = 0.7


def takes[F: Callable[..., Any]](settings: type) -> Callable[[F], F]:
    """Declare that a function's `**settings` are this dataclass's fields. A config is checked
    against a function's signature, and filled from it."""

    def declare(function: F) -> F:
        *own, _ = signature(function).parameters.values()
        more = [
            Parameter(name, Parameter.KEYWORD_ONLY, default=default)
            for name, default in vars(settings()).items()
        ]
        function.__signature__ = signature(function).replace(parameters=own + more)  # type: ignore[attr-defined]
        return function

    return declare
