"""`spacy train` for one component, with the schedule and settings that its corpus calls for."""

import hashlib
import shutil
import sys
from collections.abc import Sequence
from contextlib import ExitStack
from importlib.metadata import version
from pathlib import Path
from typing import Any

from spacy.tokens import Doc
from spacy.training.initialize import init_nlp
from spacy.training.loop import train as run_training
from spacy.util import load_config, walk_dict
from thinc.api import Config

from ..corpus import folder
from ..corpus.docs import blank_pipeline, read_docbin
from ..errors import RelvalError
from ..files import replacing
from ..gold import marks_all_mentions
from ..outputs import FolderKind
from ..pipeline.loading import use_gpu, without_saved_code
from ..sharding.shards import digest
from .schedule import encoder_key, fit_candidates, fit_learn_rate, fit_schedule

COMPONENTS = ("classifier", "validator", "ner")
BLANKS, WITHOUT_BLANKS = "blanks", "classifier-without-blanks"
PRESET = "relval_preset"
"""The key in a pipeline's `meta` of the preset that the user chose."""
_STAMP = "inputs.sha256"
COMPONENT = FolderKind(
    "a component that `train` wrote",
    lambda path: {"model-best", "model-last", _STAMP} if (path / _STAMP).exists() else None,
)


def find_config(configs: Path, preset: str, component: str) -> Path:
    """A preset is a folder of the configs that it replaces."""
    presets = ["default", *sorted({path.parent.name for path in configs.glob("*/*.cfg")})]
    if preset not in presets:
        raise RelvalError(f"There is no preset {preset!r} in {configs}: {', '.join(presets)}")
    own = configs / preset / f"{component}.cfg"
    return own if own.exists() else configs / f"{component}.cfg"


def fit_preset(preset: str, corpus: Path) -> str:
    """The default for a distantly labelled corpus is a preset of its own."""
    report = folder.read_report(corpus)
    if preset != "default" or report is None:
        return preset
    return "thesis" if report["settings"]["labels"] == "matched" else "distant"


def take_mention_finder(corpus: Path, output: Path) -> None:
    """A distantly labelled corpus brings the pipeline that found its mentions, in place of ner."""
    if folder.read_report(corpus) is None:
        shutil.rmtree(output / folder.MENTIONS, ignore_errors=True)
    elif corpus.resolve() != output.resolve():
        with replacing(output / folder.MENTIONS) as new:
            shutil.copytree(corpus / folder.MENTIONS, new)


def corpus_settings(corpus: Path, component: str) -> dict[str, Any]:
    """A component then meets in raw text just the pairs that a distant corpus judged."""
    report, prefix = folder.read_report(corpus), f"components.relation_{component}"
    if report is None or component == "ner":
        return {}
    return {
        f"{prefix}.max_distance": report["settings"]["max_distance"],
        f"{prefix}.schema": str(corpus / folder.SCHEMA),
    }


def can_train_ner(docs: Sequence[Doc]) -> bool:
    return any(doc.ents and marks_all_mentions(doc) for doc in docs)


def train_component(
    config_path: Path,
    corpus: Path,
    output: Path,
    *,
    encoder: str | None = None,
    max_steps: int = 0,
    gpu_id: int = -1,
    overrides: dict[str, Any] | None = None,
    start: tuple[Path, str] | None = None,
    width: int | None = None,
    preset: str = "default",
) -> None:
    """Train on `corpus`/train.spacy. `output` is replaced only when training has finished.
    `start` is a saved pipeline and the name of its component to go on from, and `width` that
    of its encoder. `preset` is recorded."""
    overrides = {
        "paths.train": str(corpus / "train.spacy"),
        "paths.dev": str(corpus / "dev.spacy"),
        **(overrides or {}),
    }
    config = load_config(config_path, overrides=overrides)
    (name,) = config["nlp"]["pipeline"]
    vocab = blank_pipeline(config["nlp"]["lang"]).vocab
    docs = read_docbin(Path(overrides["paths.train"]), vocab)
    read_docbin(Path(overrides["paths.dev"]), vocab)  # spaCy would find it broken only later
    if name == "ner" and not can_train_ner(docs):
        print("The corpus doesn't mark all mentions, so no ner is trained: you supply mentions.")
        with replacing(output) as new:
            new.mkdir()
        return
    fitted = {} if name == "ner" else fit_candidates(docs, name, config)
    if encoder:
        fitted[encoder_key(name)] = encoder
    config = load_config(config_path, fitted | overrides)
    fitted |= fit_schedule(docs, config, max_steps) | fit_learn_rate(name, config, width)
    config = load_config(config_path, fitted | overrides)
    if start and name == "ner":
        config["components"][name] = {"source": str(start[0]), "component": start[1]}
    elif start:
        config["initialize"]["components"][name] = {
            "start_from": str(start[0]),
            "start_name": start[1],
        }

    stamp = output / _STAMP
    fingerprint = _fingerprint(config) + (digest(start[0] / start[1]) if start else "")
    if stamp.exists() and stamp.read_text() == fingerprint:
        print(f"{output} was trained on this data with these settings. Delete it to train again.")
        return

    use_gpu(gpu_id)
    with ExitStack() as stack:
        if start and name == "ner":
            copy = stack.enter_context(without_saved_code(start[0]))
            config["components"][name]["source"] = str(copy)
        nlp = init_nlp(config, use_gpu=gpu_id)
    nlp.meta[PRESET] = preset
    with replacing(output) as new:
        new.mkdir()
        run_training(nlp, new, use_gpu=gpu_id, stdout=sys.stdout, stderr=sys.stderr)
        (new / stamp.name).write_text(fingerprint)
    print(f"Moved it to {output}")


def _fingerprint(config: Config) -> str:
    """Of the config, this package's version, and the files that the config names."""
    total = hashlib.sha256(f"{version('spacy-relval')}{config.to_str()}".encode())
    for section in ("paths", "components"):
        for keys, value in walk_dict(config[section]):
            if keys[-1] in ("train", "dev", "schema", "encoder", "name") and isinstance(value, str):
                for file in sorted([Path(value), *Path(value).glob("*")]):
                    if file.is_file():
                        total.update(file.read_bytes())
    return total.hexdigest()
