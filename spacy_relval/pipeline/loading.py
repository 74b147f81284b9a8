"""Finding, opening and saving a pipeline, whose folder may come from anyone."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

import spacy
from spacy import util
from spacy.language import Language
from thinc.api import Config, Model

from ..errors import RelvalError, reading_saved
from ..files import replacing


def load_pipeline(name: str | Path, exclude: Sequence[str] = ()) -> Language:
    """No code in a folder is run. An installed package is code, and is imported."""
    if not is_pipeline(name):
        raise RelvalError(
            f"{name} is neither an installed spaCy pipeline nor a folder with one (a config.cfg)"
        )
    is_folder = Path(name, "config.cfg").is_file() and not (
        isinstance(name, str) and util.is_package(name)
    )
    with reading_saved(f"The pipeline {name}"):
        nlp = _load_folder(Path(name), exclude) if is_folder else spacy.load(name, exclude=exclude)
    # What releases 0.1 and 0.2 put before their components splits at abbreviations.
    if nlp.meta["name"].startswith("relval") and _opens_with_stock_sentencizer(nlp):
        nlp.remove_pipe("sentencizer")
        nlp.add_pipe("relation_sentencizer", "sentencizer", first=True)
    return nlp


def _load_folder(folder: Path, exclude: Sequence[str]) -> Language:
    config = util.load_config(folder / "config.cfg")
    if _loads_another(config.interpolate()):
        raise RelvalError(f"{folder / 'config.cfg'} loads another pipeline, as no saved one does")
    nlp = util.load_model_from_config(config, meta=util.get_model_meta(folder), exclude=exclude)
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
        load_pipeline(pipeline).to_disk(copy)
        yield Path(copy)


def _loads_another(config: Config) -> bool:
    """spaCy would open that one itself."""
    blocks = config.get("components", {}).values()
    is_sourced = any("source" in block and "factory" not in block for block in blocks)
    callbacks = (str(value) for _, value in util.walk_dict(config.get("nlp", {})))
    return is_sourced or any("copy_from_base_model" in value for value in callbacks)


def _opens_with_stock_sentencizer(nlp: Language) -> bool:
    config = nlp.get_pipe_config("sentencizer") if nlp.pipe_names[:1] == ["sentencizer"] else {}
    return config.get("factory") == "sentencizer" and not config.get("punct_chars")


def files_of(name: str | None) -> Path | None:
    """Of a folder or an installed pipeline. A model on the hub has none."""
    if name and Path(name).exists():
        return Path(name)
    return util.get_package_path(name) if name and _is_installed(name) else None


def is_pipeline(name: str | Path) -> bool:
    name = str(name)
    return _is_installed(name) or name.startswith("blank:") or Path(name, "config.cfg").is_file()


def _is_installed(name: str) -> bool:
    return name.isidentifier() and util.is_package(name)


def save_pipeline(nlp: Language, output: Path) -> None:
    with replacing(output) as new:
        nlp.to_disk(new)
    print(f"Saved the pipeline to {output}")


def located(name: str | None) -> str | None:
    """A folder as its full path, which a worker in another directory can open."""
    return str(Path(name).resolve()) if name and Path(name).exists() else name


def use_gpu(gpu_id: int) -> None:
    if gpu_id >= 0:
        try:
            spacy.require_gpu(gpu_id)
        except ValueError as error:
            raise RelvalError(f"GPU {gpu_id} can't be used: {error}") from None
