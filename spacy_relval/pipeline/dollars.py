"""Keeping a template such as "{head} paid ${tail}" from breaking a pipeline's config."""

import json
from typing import Any

from spacy.language import Language


class _Respelling(dict[str, Any]):
    def __setitem__(self, name: str, config: Any) -> None:
        if str(config.get("factory")).startswith("relation_") and "schema" in config:
            config["schema"] = respelled(config["schema"])
        super().__setitem__(name, config)


def respelled(schema: Any) -> Any:
    """A schema with nothing in it that a config would take for a variable."""
    if not isinstance(schema, list | tuple):
        return schema
    return json.loads(json.dumps(schema).replace("${", "$ {"))


def protect_config(nlp: Language, schema: Any) -> None:
    """A config takes "${tail}" for a variable and has no escape for it, so the pipeline would
    save but never load. The copy that spaCy files once the factory returns is respelled; the
    component keeps the true text and saves it in its own file."""
    if "${head}" in str(schema) or "${tail}" in str(schema):
        nlp._pipe_configs = _Respelling(nlp._pipe_configs)
