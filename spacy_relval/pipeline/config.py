"""Keeping a component's block of the pipeline's config in step with its settings."""

import copy
import json
import re
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any
from weakref import WeakSet

from spacy.language import Language
from spacy.util import load_config
from thinc.api import Config

from spacy_relval_plugin.settings import Settings

from .settings import values_of

_MAKERS: WeakSet[Language] = WeakSet()
"""The pipelines that have made a component. spaCy tells none that another has sourced it."""


def pipelines_of(component: Any) -> Iterator[tuple[Language, str]]:
    """Those that are known to hold it, each with the component's name there."""
    for nlp in list(_MAKERS):
        yield from ((nlp, name) for name, pipe in nlp.components if pipe is component)


def config_text(config: Config) -> str:
    """A `$` is spelled as JSON's escape, since spaCy would load it doubled."""
    return config.to_str().replace("$$", r"\u0024")


class ConfigBlock:
    def __init__(self, nlp: Language, name: str, settings: Settings) -> None:
        _MAKERS.add(nlp)
        # The meta lists a component that isn't made yet only if the config is a saved pipeline's.
        # `nlp.meta` would rewrite that list.
        self.is_saved = name in nlp._meta.get("components", ())
        self.values = _as_config(values_of(settings))
        self.changed = set() if self.values["schema"] == settings.schema else {"schema"}
        """The keys in which a pipeline's copy may be behind."""

    def update(self, settings: Settings) -> None:
        old, self.values = self.values, _as_config(values_of(settings))
        self.changed |= {key for key, value in self.values.items() if old.get(key, ...) != value}

    def write(self, component: Any) -> None:
        for nlp, name in pipelines_of(component) if self.changed else ():
            nlp.get_pipe_config(name).update(copy.deepcopy(self._changes()))

    def write_saved(self, folder: Path) -> None:
        """A pipeline that sourced the component has just saved, beside its folder, the block as it
        was then."""
        file = folder.parent / "config.cfg"
        if self.changed and file.is_file() and (folder.parent / "meta.json").is_file():
            config = load_config(file)
            block = config.get("components", {}).get(folder.name, {})
            if "factory" in block and not _is_same(block, block | self._changes()):
                block.update(self._changes())
                file.write_text(config_text(config), "utf-8")

    def overrides(self, settings: Settings, saved: Mapping[str, Any]) -> dict[str, Any]:
        """The settings in which this config differs from the one that a component was saved with.
        A default that `add_pipe` filled in is no override."""
        defaults = vars(type(settings)())
        before = _as_config({**defaults, "schema": settings.schema, **saved})
        return {
            key: value
            for key, value in vars(settings).items()
            if callable(value)
            or not _is_same(self.values[key], before[key])
            and (self.is_saved or value != defaults[key])
        }

    def _changes(self) -> dict[str, Any]:
        return {key: self.values[key] for key in self.changed if key in self.values}


def _as_config(values: Mapping[str, Any]) -> dict[str, Any]:
    """A config takes "${tail}" for a variable and has no escape for it, and not every name is a
    valid key. The true schema is saved in a file of its own."""
    schema, type_map = values["schema"], dict(values["type_map"])
    if isinstance(schema, list | tuple):
        schema = json.loads(json.dumps(schema).replace("${", "$ {"))
    are_keys = all(re.fullmatch(r"\w[\w-]*", key) for key in type_map)
    pairs = [list(pair) for pair in type_map.items()]
    return {**values, "schema": schema, "type_map": type_map if are_keys else pairs}


def _is_same(one: Any, other: Any) -> bool:
    """spaCy doubles each `$` of a config that it saves and loads."""
    first, second = (re.sub(r"\$+", "$", json.dumps(v, sort_keys=True)) for v in (one, other))
    return first == second
