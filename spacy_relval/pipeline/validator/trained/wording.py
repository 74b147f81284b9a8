"""A pair's options in the words that a trained validator reads."""

from ....doc.plain_spans import name_of
from ....models.marker.passages import Hypothesis
from ....schema.templates import fill, label_words
from ...candidates.suggester import Pair
from ...inventory import Inventory
from ...settings import ValidatorSettings

NO_RELATION = -1
"""The option that only the paper's wording has words for."""


def hypothesis(
    pair: Pair, option: int, inventory: Inventory, settings: ValidatorSettings, true: bool = False
) -> Hypothesis:
    if option == NO_RELATION:
        label, backward = "other", not pair.allowed[: len(inventory.labels)].any()
    else:
        label, backward = inventory.describe(option)
    words = label_words(label)
    head, tail = (pair.second, pair.first) if backward else (pair.first, pair.second)
    if settings.wording == "paper":
        if backward and settings.reading == "pair":
            head, tail, words = tail, head, words[::-1]
        template = "{head} {tail} " + " ".join(words)
    else:
        template = (*inventory.schema[label].templates, f"{{head}} {' '.join(words)} {{tail}}")[0]
    return Hypothesis(fill(template, name_of(head), name_of(tail)), backward, true)
