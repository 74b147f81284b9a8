"""Which values and combinations of the settings hold, and which can change when."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any

from thinc.api import Model

from spacy_relval_plugin.settings import MarkerSettings, Settings

from ..errors import RelvalError, check_fields
from .candidates.mentions import mention_getter

MARKER = tuple(vars(MarkerSettings()))
BLOCKS = {
    "model": (*MARKER, "hypotheses", "few_shot"),
    "suggester": ("sentence_window", "max_distance"),
    "entailment": ("entailment_model", "mixed_precision"),
}
"""For each block, the settings that describe its default."""
CONFIGURABLE = (
    *("threshold", "mentions", "type_map", "sentence_window", "max_distance", "max_pairs"),
    *("window", "mixed_precision", "max_learn_rate", "decision", "propose", "read_below"),
)
"""What can change after training."""
BOUND = ("encoder", "reading", "markers", "pooling", "entailment_model", "hypotheses", "wording")
"""What the weights depend on."""
TRAINED_ONLY = (
    *(key for key in MARKER if key != "mixed_precision"),
    *("model", "hypotheses", "wording", "wrong_labels", "wrong_mentions", "wrong_spans"),
)
"""What a zero-shot validator has no use for."""


def values_of(settings: Settings, keys: Iterable[str] | None = None) -> dict[str, Any]:
    """Of these keys or all, the settings that are plain data."""
    values = {key: value for key, value in vars(settings).items() if not callable(value)}
    return values if keys is None else {key: values[key] for key in keys if key in values}


def chosen(settings: Settings, keys: Iterable[str]) -> list[str]:
    """Those of the keys whose value is not the default."""
    given, defaults = vars(settings), vars(type(settings)())
    return [key for key in keys if given.get(key) != defaults.get(key)]


def checked[S: Settings](settings: S) -> S:
    """With `type_map` as a dict."""
    check_fields(settings)
    mention_getter(settings.mentions)
    for block, keys in BLOCKS.items():
        if (given := getattr(settings, block, None)) is None:
            continue
        if not (isinstance(given, Model) if block == "model" else callable(given)):
            raise RelvalError(f"{block} is {given!r}, but must be null or a registry block")
        if unused := chosen(settings, keys):
            raise RelvalError(f"{unused[0]} has no effect beside a block for {block}")
    try:  # a config holds it as a list of pairs where a name would be no valid key
        return replace(settings, type_map=dict(settings.type_map))
    except TypeError, ValueError:
        raise RelvalError(
            f"type_map must map type names to type names: {settings.type_map!r}"
        ) from None
