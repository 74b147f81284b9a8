"""`spacy train` for one component, with the schedule and settings that its corpus calls for."""

import hashlib
import math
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
from .loading import use_gpu

COMPONENTS = ("classifier", "validator", "ner")
FEWEST_STEPS = 120
ONE_PAIR_BATCH_WORDS = 600
UNREACHED_SHARE = 0.05
"""The sentence window widens, up to 2, while more of the gold triplets than this lie outside it."""
_ENCODER = {"ner": "components.ner.model.tok2vec.tok2vec.name"}


def find_config(configs: Path, preset: str, component: str) -> Path:
    """A preset is a folder of the configs that it replaces."""
    presets = ["default", *sorted(p.parent.name for p in configs.glob("*/validator.cfg"))]
    if preset not in presets:
        raise RelvalError(f"There is no preset {preset!r} in {configs}: {', '.join(presets)}")
    own = configs / preset / f"{component}.cfg"
    return own if own.exists() else configs / f"{component}.cfg"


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
) -> None:
    """Train on `corpus`/train.spacy. `output` is replaced only when training has finished."""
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

    stamp, fingerprint = output / "inputs.sha256", _fingerprint(config)
    if stamp.exists() and stamp.read_text() == fingerprint:
        print(f"{output} was trained on this data with these settings. Delete it to train again.")
        return

    use_gpu(gpu_id)
    if name == "ner":  # spacy-transformers would report a failed download as a long traceback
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
    digest = hashlib.sha256(f"{version('spacy-relval')}{config.to_str()}".encode())
    for section in ("paths", "components"):
        for keys, value in walk_dict(config[section]):
            if keys[-1] in ("train", "dev", "schema", "encoder", "name") and isinstance(value, str):
                for file in sorted([Path(value), *Path(value).glob("*")]):
                    if file.is_file():
                        digest.update(file.read_bytes())
    return digest.hexdigest()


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
    return {
        "training.max_steps": steps,
        "training.eval_frequency": frequency,
        "training.optimizer.learn_rate.warmup_steps": max(1, steps // 10),
    }
