"""`spacy train` for one component, with the schedule and settings that its corpus calls for."""

import hashlib
import math
import shutil
import sys
from collections.abc import Sequence
from importlib.metadata import version
from pathlib import Path
from typing import Any

import spacy
from spacy.tokens import Doc
from spacy.training.initialize import init_nlp
from spacy.training.loop import train as run_training
from spacy.util import load_config, walk_dict
from thinc.api import Config

from ..corpus.docs import read_docbin
from ..errors import RelvalError
from ..files import replacing
from ..gold import gold_mentions, marks_all_mentions
from ..models.pretrained import loading
from ..pipeline.sentences import Sentences
from ..sharding.shards import digest
from ..supervision import folder
from .loading import use_gpu

COMPONENTS = ("classifier", "validator", "ner")
BLANKS, WITHOUT_BLANKS = "blanks", "classifier-without-blanks"
FEWEST_STEPS = 120
ONE_PAIR_BATCH_WORDS = 600
UNREACHED_SHARE = 0.05
"""The sentence window widens, up to 2, while more of the gold triplets than this lie outside it."""
_ENCODER = {"ner": "components.ner.model.tok2vec.tok2vec.name"}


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


def take_mention_finder(corpus: Path, output: Path) -> bool:
    """A distantly labelled corpus brings the pipeline that found its mentions, in place of ner."""
    if folder.read_report(corpus) is None:
        shutil.rmtree(output / folder.MENTIONS, ignore_errors=True)
        return False
    with replacing(output / folder.MENTIONS) as new:
        shutil.copytree(corpus / folder.MENTIONS, new)
    return True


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
) -> None:
    """Train on `corpus`/train.spacy. `output` is replaced only when training has finished.
    `start` is a saved pipeline and the name of its component to go on from."""
    overrides = {
        "paths.train": str(corpus / "train.spacy"),
        "paths.dev": str(corpus / "dev.spacy"),
        **(overrides or {}),
    }
    config = load_config(config_path, overrides=overrides)
    (name,) = config["nlp"]["pipeline"]
    docs = read_docbin(Path(overrides["paths.train"]), spacy.blank(config["nlp"]["lang"]).vocab)
    if name == "ner" and not can_train_ner(docs):
        print("The corpus doesn't mark all mentions, so no ner is trained: you supply mentions.")
        with replacing(output) as new:
            new.mkdir()
        return
    fitted = {} if name == "ner" else _fit_candidates(docs, name, config)
    if encoder:
        fitted[_ENCODER.get(name, f"components.{name}.encoder")] = encoder
    fitted |= _fit_schedule(docs, load_config(config_path, fitted | overrides), max_steps)
    config = load_config(config_path, fitted | overrides)
    if start and name == "ner":
        config["components"][name] = {"source": str(start[0]), "component": start[1]}
    elif start:
        config["initialize"]["components"][name] = {
            "start_from": str(start[0]),
            "start_name": start[1],
        }

    stamp = output / "inputs.sha256"
    fingerprint = _fingerprint(config) + (digest(start[0] / start[1]) if start else "")
    if stamp.exists() and stamp.read_text() == fingerprint:
        print(f"{output} was trained on this data with these settings. Delete it to train again.")
        return

    use_gpu(gpu_id)
    if (
        name == "ner" and not start
    ):  # spacy-transformers would report a failed download as a long traceback
        source = config["components"]["ner"]["model"]["tok2vec"]["tok2vec"]["name"]
        with loading(source) as transformers:
            transformers.AutoConfig.from_pretrained(source, trust_remote_code=False)
    nlp = init_nlp(config, use_gpu=gpu_id)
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


def _fit_candidates(docs: Sequence[Doc], name: str, config: Config) -> dict[str, Any]:
    settings, fitted = config["components"][name], dict[str, Any]()
    apart = []
    for doc in docs:
        sentences = Sentences(doc, gold_mentions(doc))
        apart += [sentences.apart(t.head, t.tail) for t in doc._.triplets]
    window = settings.get("sentence_window", 0)
    while window < 2 and sum(n > window for n in apart) > UNREACHED_SHARE * len(apart):
        window += 1
    fitted[f"components.{name}.sentence_window"] = window
    # With two mentions a text, all marked at once would be a sight the model never had.
    if all(len(gold_mentions(doc)) <= 2 for doc in docs):
        if settings.get("reading") == "sentence":
            fitted[f"components.{name}.reading"] = "pair"
        if config["schedule"].get("fit_batches", True):
            fitted["training.batcher.words"] = ONE_PAIR_BATCH_WORDS
    return fitted


def _fit_schedule(docs: Sequence[Doc], config: Config, max_steps: int) -> dict[str, Any]:
    schedule = config["schedule"]
    words = max(1, sum(map(len, docs)))
    epochs = round(schedule["words"] / words)
    epochs = min(max(epochs, schedule["fewest_epochs"]), schedule["most_epochs"])
    batcher = spacy.registry.resolve({"batcher": config["training"]["batcher"]})["batcher"]
    steps = max_steps or max(
        schedule.get("fewest_steps", FEWEST_STEPS), epochs * sum(1 for _ in batcher(docs))
    )
    # spaCy evaluates only at multiples of eval_frequency, so the last step has to be one.
    frequency = math.ceil(steps / schedule["evaluations"])
    steps = frequency * math.ceil(steps / frequency)
    keeps_history = "epoch_words" in config["training"]["logger"]
    return {
        **({"training.logger.epoch_words": words} if keeps_history else {}),
        "training.max_steps": steps,
        "training.eval_frequency": frequency,
        "training.optimizer.learn_rate.warmup_steps": max(1, steps // 10),
    }
