"""A logger for `spacy train` that also keeps each evaluation's scores, for plots by epoch.

spaCy imports every logger whenever it makes a pipeline.
"""

import sys
from collections.abc import Callable
from typing import IO, Any

from spacy.language import Language
from spacy.training.loggers import console_logger
from spacy.util import registry

HISTORY = "relval_history"
"""The key in the `meta` of `model-last`."""


@registry.loggers("spacy_relval.HistoryLogger.v1")
def history_logger(epoch_words: int = 1) -> Callable[..., Any]:
    """`epoch_words` is the size of the training data, by which words read become epochs."""

    def setup(nlp: Language, stdout: IO = sys.stdout, stderr: IO = sys.stderr) -> Any:
        to_console, finalize = console_logger()(nlp, stdout, stderr)
        history: list[dict[str, Any]] = []

        def log(info: dict[str, Any] | None) -> None:
            to_console(info)
            if info and info["step"]:
                scores = [v for k, v in info["other_scores"].items() if k.endswith("_per_type")]
                history.append({"epoch": info["words"] / epoch_words, "per_label": scores[0]})
                nlp.meta[HISTORY] = history

        return log, finalize

    return setup
