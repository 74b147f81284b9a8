"""Opening a saved pipeline for a command."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import spacy
from spacy.language import Language

from ..errors import RelvalError
from ..files import replacing
from .base import RelationPipe
from .loading import open_pipeline
from .pipes import pipes_of
from .serialization import reading_saved
from .validator.component import RelationValidator


def use_gpu(gpu_id: int) -> None:
    if gpu_id >= 0:
        try:
            spacy.require_gpu(gpu_id)
        except ValueError as error:
            raise RelvalError(f"GPU {gpu_id} can't be used: {error}") from None


def is_pipeline(name: str | Path) -> bool:
    name = str(name)
    installed = name.isidentifier() and spacy.util.is_package(name)
    return installed or name.startswith("blank:") or Path(name, "config.cfg").is_file()


def load_pipeline(name: str | Path) -> Language:
    if not is_pipeline(name):
        raise RelvalError(
            f"{name} is neither an installed spaCy pipeline nor a folder with one (a config.cfg)"
        )
    with reading_saved(f"The pipeline {name}"):
        nlp = open_pipeline(name)
    # What releases 0.1 and 0.2 put before their components splits at abbreviations.
    if nlp.meta["name"].startswith("relval") and _opens_with_stock_sentencizer(nlp):
        nlp.remove_pipe("sentencizer")
        nlp.add_pipe("relation_sentencizer", "sentencizer", first=True)
    return nlp


def _opens_with_stock_sentencizer(nlp: Language) -> bool:
    config = nlp.get_pipe_config("sentencizer") if nlp.pipe_names[:1] == ["sentencizer"] else {}
    return config.get("factory") == "sentencizer" and not config.get("punct_chars")


def save_pipeline(nlp: Language, output: Path) -> None:
    with replacing(output) as new:
        nlp.to_disk(new)


def located(name: str | None) -> str | None:
    """A folder as its full path, which a worker in another directory can open."""
    return str(Path(name).resolve()) if name and Path(name).exists() else name


def model_identity(name: str | None) -> Path | str | None:
    """The files of a folder or installed pipeline; of a model on the hub, its name."""
    if name and Path(name).exists():
        return Path(name)
    if name and name.isidentifier() and spacy.util.is_package(name):
        return spacy.util.get_package_path(name)
    return name


def configure_pipeline(
    nlp: Language,
    threshold: float | None = None,
    precision: float | None = None,
    type_map: Mapping[str, str] | None = None,
    mentions: str | None = None,
) -> None:
    """Apply the options that were given. A threshold is the validators', where there are any."""
    pipes: list[Any] = pipes_of(nlp, RelationPipe)
    validators = pipes_of(nlp, RelationValidator)
    if precision is not None and not validators:
        raise RelvalError("A precision needs a pipeline with a relation_validator")
    cut = {k: v for k, v in (("threshold", threshold), ("precision", precision)) if v is not None}
    for pipe in pipes:
        pipe.configure(**{k: v for k, v in (("type_map", type_map), ("mentions", mentions)) if v})
    for pipe in validators or pipes:
        pipe.configure(**cut)
