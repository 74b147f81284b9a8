"""The settings of the components and their defaults. docs/components.md says what each does."""

from collections.abc import Callable
from dataclasses import dataclass, field
from inspect import Parameter, signature
from typing import Any, TypeVar

F = TypeVar("F", bound=Callable[..., Any])


@dataclass(frozen=True)
class MarkerSettings:
    """Of the default model."""

    encoder: str = "sentence-transformers/all-MiniLM-L6-v2"
    window: int = 192
    reading: str = "sentence"
    markers: str = "typed"
    pooling: str = "spans"
    freeze_embeddings: bool = True
    frozen_layers: int = 0
    max_learn_rate: float | None = None
    mixed_precision: bool = True


@dataclass(frozen=True)
class Settings(MarkerSettings):
    model: Any = None
    suggester: Any = None
    schema: Any = None
    mentions: Any = "ents"
    type_map: Any = field(default_factory=dict)
    threshold: float | None = None
    sentence_window: int = 0
    max_distance: int = 100
    max_pairs: int = 5000
    exclusive: str = "auto"


@dataclass(frozen=True)
class ClassifierSettings(Settings):
    few_shot: bool = False


@dataclass(frozen=True)
class ValidatorSettings(Settings):
    reading: str = "pair"
    entailment: Any = None
    entailment_model: str = "MoritzLaurer/deberta-v3-base-zeroshot-v2.0"
    hypotheses: str = "auto"
    wording: Any = "template"
    decision: str = "mix"
    propose: bool = False
    read_below: float = 1.0
    min_threshold: float = 0.3
    wrong_labels: int = 1
    wrong_mentions: float = 1.5
    wrong_spans: float = 0.7


def takes(settings: type) -> Callable[[F], F]:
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
