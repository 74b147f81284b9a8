"""`spacy_relval.HuggingFaceEntailment.v1`, the default back end of the zero-shot validator."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property

from spacy.util import registry

from spacy_relval_plugin.settings import ValidatorSettings

from .model import EntailmentModel, Question

Entailment = Callable[[Sequence[Question]], Sequence[float | None]]
"""The log-odds that each premise entails its hypothesis; None where it is too long to read."""


@registry.misc("spacy_relval.HuggingFaceEntailment.v1")
@dataclass
class HuggingFaceEntailment:
    name: str = ValidatorSettings.entailment_model
    mixed_precision: bool = True

    @cached_property
    def model(self) -> EntailmentModel:
        """Loaded on first use: `spacy.load` makes the component before it reads the saved one."""
        return EntailmentModel.from_pretrained(self.name)

    def __call__(self, questions: Sequence[Question]) -> Sequence[float | None]:
        return self.model.log_odds(questions, self.mixed_precision)
