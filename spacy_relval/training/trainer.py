"""One component's training, with the schedule and settings that its corpus calls for."""

import shutil
import sys
import warnings
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from spacy.tokens import Doc
from spacy.training.initialize import init_nlp
from spacy.training.loop import train as run_training
from spacy.util import set_dot_to_object
from thinc.api import Config

from ..corpus import folder
from ..corpus.docs import blank_pipeline, read_docbin
from ..files import replacing, write_text
from ..gold import marks_all_mentions
from ..outputs import PIPELINE, FileKind, FolderKind
from ..pipeline.config import config_text
from ..pipeline.loading import use_gpu
from .schedule import encoder_key, fit_candidates, fit_learn_rate, fit_schedule

COMPONENTS = ("classifier", "validator", "ner")
BLANKS, WITHOUT_BLANKS = "blanks", "classifier-without-blanks"
FITTED = "# Fitted to the corpus by `spacy-relval train`, which replaces it.\n"
CONFIG = FileKind("a config that `train` fitted", (".cfg",), rf"\A{FITTED}", r"\S")


def _checkpoints(path: Path) -> set[str] | None:
    is_ours = any(PIPELINE.contents(each) for each in path.glob("model-*"))
    return {"model-best", "model-last"} if is_ours or (path / "inputs.sha256").exists() else None


COMPONENT = FolderKind("a component that `train` wrote", _checkpoints)


def take_mention_finder(corpus: Path, output: Path) -> None:
    """A distantly labelled corpus brings the pipeline that found its mentions, in place of ner."""
    if folder.read_report(corpus) is None:
        shutil.rmtree(output / folder.MENTIONS, ignore_errors=True)
        return
    (output / "ner").mkdir(parents=True, exist_ok=True)  # empty, as whenever none is trained
    if corpus.resolve() != output.resolve():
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


def fit_config(
    config: Config,
    corpus: Path,
    *,
    encoder: str | None = None,
    max_steps: int = 0,
    overrides: Mapping[str, Any] | None = None,
    width: int | None = None,
) -> Config | None:
    """For `corpus`/train.spacy; None for an `ner` that it can't teach. `width` is that of the
    encoder, if training goes on from another than the config's."""
    config, (name,) = config.copy(), config["nlp"]["pipeline"]
    given = {
        **{f"paths.{part}": str(corpus / f"{part}.spacy") for part in ("train", "dev")},
        **({encoder_key(name): encoder} if encoder else {}),
        **(overrides or {}),
    }

    def apply(fitted: Mapping[str, Any]) -> None:
        for key, value in {**fitted, **given}.items():
            set_dot_to_object(config, key, value)

    apply({})
    vocab = blank_pipeline(config["nlp"]["lang"]).vocab
    docs = read_docbin(Path(given["paths.train"]), vocab)
    read_docbin(Path(given["paths.dev"]), vocab)  # spaCy would find it broken only later
    if name != "ner":
        apply(fit_candidates(docs, name, config))
    elif not can_train_ner(docs):
        return None
    apply(fit_schedule(docs, config, max_steps) | fit_learn_rate(name, config, width))
    return config


def save_config(config: Config, file: Path) -> None:
    """For `spacy train`, which would tell with a traceback what is wrong with it."""
    with warnings.catch_warnings(action="ignore"):
        init_nlp(config)
    write_text(file, f"{FITTED}{config_text(config)}\n")


def train_component(config: Config | None, output: Path, gpu_id: int = -1) -> None:
    """What `spacy train` does, but `output` is replaced only when training has finished."""
    use_gpu(gpu_id)
    nlp = config and init_nlp(config, use_gpu=gpu_id)
    with replacing(output) as new:
        new.mkdir()
        if not nlp:
            print(
                "The corpus doesn't mark all mentions, so no ner is trained: you supply mentions."
            )
            return
        run_training(nlp, new, use_gpu=gpu_id, stdout=sys.stdout, stderr=sys.stderr)
    print(f"Moved it to {output}")
