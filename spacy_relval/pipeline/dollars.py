"""Keeping a template such as "{head} paid ${tail}" from breaking a pipeline's config."""

import json
import re
from typing import Any

from spacy.language import Language


class _Respelling(dict[str, Any]):
    def __setitem__(self, name: str, config: Any) -> None:
        if str(config.get("factory")).startswith("relation_") and "schema" in config:
            text = json.dumps(config["schema"])
            config["schema"] = json.loads(re.sub(r"\$(?=\{(head|tail)\})", "$ ", text))
        super().__setitem__(name, config)


def protect_config(nlp: Language, schema: Any) -> None:
    """A config takes "${tail}" for a variable and has no escape for it, so the pipeline would
    save but never load. The copy that spaCy files once the factory returns is respelled; the
    component keeps the true text and saves it in its own file."""
    if "${head}" in str(schema) or "${tail}" in str(schema):
        nlp._pipe_configs = _Respelling(nlp._pipe_configs)
