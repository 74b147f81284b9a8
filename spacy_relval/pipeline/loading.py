"""`spacy.load`, for a folder that may come from anyone."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

import spacy
from spacy.language import Language
from spacy.util import get_model_meta, is_package, load_config, load_model_from_config, walk_dict
from thinc.api import Config, Model

from ..errors import RelvalError
from .serialization import reading_saved


def open_pipeline(name: str | Path, exclude: Sequence[str] = ()) -> Language:
    """No code in a folder is run. An installed package is code, and is imported."""
    folder = Path(name)
    if not (folder / "config.cfg").is_file() or (isinstance(name, str) and is_package(name)):
        return spacy.load(name, exclude=exclude)
    config = load_config(folder / "config.cfg")
    if _loads_another(config.interpolate()):
        raise RelvalError(f"{folder / 'config.cfg'} loads another pipeline, as no saved one does")
    nlp = load_model_from_config(config, meta=get_model_meta(folder), exclude=exclude)
    models = [getattr(pipe, "model", None) for _, pipe in nlp.components]
    for layer in (node for model in models if isinstance(model, Model) for node in model.walk()):
        if type(layer).__name__ == "TransformerModel":
            from ..models.hf.saved_code import distrust  # it imports transformers: seconds

            distrust(layer)
    return nlp.from_disk(folder, exclude=exclude)


@contextmanager
def without_saved_code(pipeline: Path) -> Iterator[Path]:
    """A copy for those parts of spaCy that open a pipeline themselves, and would run code in it."""
    with TemporaryDirectory() as copy:
        with reading_saved(f"The pipeline {pipeline}"):
            open_pipeline(pipeline).to_disk(copy)
        yield Path(copy)


def _loads_another(config: Config) -> bool:
    """spaCy would open that one itself."""
    blocks = config.get("components", {}).values()
    is_sourced = any("source" in block and "factory" not in block for block in blocks)
    callbacks = (str(value) for _, value in walk_dict(config.get("nlp", {})))
    return is_sourced or any("copy_from_base_model" in value for value in callbacks)
