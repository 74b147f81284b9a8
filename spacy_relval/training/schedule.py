"""The overrides that fit a training config to its corpus and its encoder."""

import math
from collections.abc import Callable, Sequence
from typing import Any

import spacy
from spacy.language import Language
from spacy.tokens import Doc
from spacy.util import dot_to_object
from thinc.api import Config

from spacy_relval_plugin.settings import Settings

from ..doc.sentences import Sentences
from ..gold import gold_mentions
from ..models.hf import pretrained

FEWEST_STEPS = 120
ONE_PAIR_BATCH_WORDS = 600
UNREACHED_SHARE = 0.05
"""The sentence window widens, up to 2, while more of the gold triplets than this lie outside it."""
WIDEST_SMALL, BASE_WIDTH = 512, 768
_RATE = "training.optimizer.learn_rate"


def encoder_key(name: str) -> str:
    return f"components.{name}." + ("model.tok2vec.tok2vec.name" if name == "ner" else "encoder")


def fit_learn_rate(name: str, config: Config, width: int | None) -> dict[str, Any]:
    """A rate that the user has written in is left alone. `width` is the encoder's, if it is not
    the config's; one that is wider than base size gets less in proportion."""
    rate = config["training"]["optimizer"].get("learn_rate")
    if not isinstance(rate, dict) or rate.get("initial_rate") != "${schedule.small_encoder_rate}":
        return {}
    if width is None:
        block = name != "ner" and config["components"][name].get("model")
        encoder = (
            block.get("encoder", Settings.encoder)
            if block
            else dot_to_object(config, encoder_key(name))
        )
        width = (
            0 if encoder == Settings.encoder else pretrained.download_config(encoder).hidden_size
        )
    if width <= WIDEST_SMALL:
        return {}
    fitted = config["schedule"]["base_encoder_rate"] * min(1, BASE_WIDTH / width)
    return {f"{_RATE}.initial_rate": fitted}


def fit_candidates(docs: Sequence[Doc], name: str, config: Config) -> dict[str, Any]:
    settings, fitted = config["components"][name], dict[str, Any]()
    apart = []
    for doc in docs:
        sentences = Sentences(doc, gold_mentions(doc))
        apart += [sentences.apart(t.head, t.tail) for t in doc._.triplets]
    window = settings.get("sentence_window", 0)
    while window < 2 and sum(n > window for n in apart) > UNREACHED_SHARE * len(apart):
        window += 1
    if not settings.get("suggester"):
        fitted[f"components.{name}.sentence_window"] = window
    # With two mentions a text, all marked at once would be a sight the model never had.
    if all(len(gold_mentions(doc)) <= 2 for doc in docs):
        if settings.get("reading") == "sentence" and not settings.get("model"):
            fitted[f"components.{name}.reading"] = "pair"
        if config["schedule"].get("fit_batches", True):
            fitted["training.batcher.words"] = ONE_PAIR_BATCH_WORDS
    return fitted


def fit_schedule(docs: Sequence[Doc], config: Config, max_steps: int) -> dict[str, Any]:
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
    warms_up = "warmup_steps" in str(config["training"]["optimizer"].get("learn_rate"))
    return {
        **({"training.logger.epoch_words": words} if keeps_history else {}),
        **({f"{_RATE}.warmup_steps": max(1, steps // 10)} if warms_up else {}),
        "training.max_steps": steps,
        "training.eval_frequency": frequency,
    }


@spacy.registry.callbacks("spacy_relval.fill_optimizer.v1")
def fill_optimizer() -> Callable[[Language], None]:
    """Outside `spacy train`, as in `spacy debug model`, spaCy makes the optimizer without filling
    in its variables."""

    def fill(nlp: Language) -> None:
        nlp.config["training"]["optimizer"] = nlp.config.interpolate()["training"]["optimizer"]

    return fill
