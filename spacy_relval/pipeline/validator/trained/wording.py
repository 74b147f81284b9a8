"""How a trained validator puts a pair's options into words."""

from dataclasses import dataclass

import numpy as np
from spacy.util import registry

from spacy_relval_plugin.settings import ValidatorSettings

from ....doc.plain import name_of
from ....errors import check_choice
from ....models.pairs import Hypothesis, Pair
from ....schema.templates import fill, label_words
from ...inventory import NO_RELATION, Inventory
from .negatives import NegativeSampler


@registry.misc("spacy_relval.template_wording.v1")
class TemplateWording:
    """A label's first template, or else its name between head and tail."""

    words_none = False
    """Whether "no relation" is a hypothesis too."""

    def __call__(self, pair: Pair, option: int, inventory: Inventory) -> Hypothesis:
        label, backward = inventory.describe(option)
        by_name = f"{{head}} {' '.join(label_words(label))} {{tail}}"
        return Hypothesis(
            _filled((*inventory.schema[label].templates, by_name)[0], pair, backward), backward
        )

    def draw(self, pair: Pair, gold: np.ndarray, sampler: NegativeSampler) -> dict[int, bool]:
        """The options to train a pair on, and whether each holds."""
        true, false = (np.flatnonzero(each & pair.allowed).tolist() for each in (gold, ~gold))
        return sampler.options(true, false, sampler.confusable(true)[false].tolist())


@registry.misc("spacy_relval.paper_wording.v1")
@dataclass
class PaperWording:
    """`e1 e2 relation words`, and false ones drawn evenly (Moreno, Doucet and Grau, 2021)."""

    reading: str = "pair"
    """A "pair" is always marked in text order, so the label's words turn round instead."""
    words_none = True

    def __call__(self, pair: Pair, option: int, inventory: Inventory) -> Hypothesis:
        if option == NO_RELATION:
            label, backward = "other", not pair.allowed[: len(inventory.labels)].any()
        else:
            label, backward = inventory.describe(option)
        turns = backward and self.reading == "pair"
        template = "{head} {tail} " + " ".join(label_words(label)[:: -1 if turns else 1])
        return Hypothesis(_filled(template, pair, backward and not turns), backward)

    def draw(self, pair: Pair, gold: np.ndarray, sampler: NegativeSampler) -> dict[int, bool]:
        true, false = (np.flatnonzero(each & pair.allowed).tolist() for each in (gold, ~gold))
        false += [NO_RELATION] * bool(true)
        return sampler.options(true or [NO_RELATION], false, [1.0] * len(false))


Wording = TemplateWording | PaperWording


def make_wording(settings: ValidatorSettings) -> Wording:
    if callable(settings.wording):
        return settings.wording
    check_choice("wording", settings.wording, ("template", "paper"))
    return PaperWording(settings.reading) if settings.wording == "paper" else TemplateWording()


def _filled(template: str, pair: Pair, backward: bool) -> str:
    head, tail = (pair.second, pair.first) if backward else (pair.first, pair.second)
    return fill(template, name_of(head), name_of(tail))
