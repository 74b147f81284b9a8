"""The pipelines that hold a component, and its block in their configs."""

import copy
import gc
import json
import re
from collections.abc import Iterator, Mapping
from typing import Any

from spacy.language import Language

from .dollars import respelled


def pipelines_of(component: Any) -> Iterator[tuple[Language, str]]:
    """Each with the component's name in it. spaCy doesn't tell a sourced component which pipeline
    it has joined, so this looks through all objects, which takes a tenth of a second."""
    for nlp in gc.get_objects():
        if issubclass(type(nlp), Language):
            yield from ((nlp, name) for name, pipe in nlp.components if pipe is component)


def is_being_loaded(nlp: Language, name: str) -> bool:
    """In a factory: whether the config is that of a saved pipeline, and not from `add_pipe`.
    Only then does the meta list a component that isn't made yet; `nlp.meta` would rewrite it."""
    return name in nlp._meta.get("components", ())


def as_config(settings: Mapping[str, Any]) -> dict[str, Any]:
    """As a config holds them without harm. A function is left out: its block is there already."""
    values = {key: value for key, value in settings.items() if not callable(value)}
    values["schema"] = respelled(values["schema"])
    values["type_map"] = dict(values["type_map"])
    if not all(re.fullmatch(r"\w[\w-]*", key) for key in values["type_map"]):
        values["type_map"] = [list(pair) for pair in values["type_map"].items()]
    return values


def is_same_in_config(one: Any, other: Any) -> bool:
    """spaCy doubles each `$` of a config that it saves and loads."""
    first, second = (re.sub(r"\$+", "$", json.dumps(v, sort_keys=True)) for v in (one, other))
    return first == second


def write_config(component: Any, changes: Mapping[str, Any]) -> bool:
    """Returns whether any pipeline holds the component."""
    blocks = [nlp.get_pipe_config(name) for nlp, name in pipelines_of(component)]
    for block in blocks:
        block.update(copy.deepcopy(changes))
    return bool(blocks)
