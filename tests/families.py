"""Tiny models of the families that differ from BERT, with random weights."""

import json

import numpy as np
import sentencepiece
import spacy
import torch
import toy
import transformers

from spacy_relval.models.marker.model import marker_model
from spacy_relval.models.pairs import Hypothesis, Pair

CLASSES = {0: "neutral", 1: "entailment"}
_WIDTHS = {
    "xlnet": {"d_model": 32, "n_layer": 2, "n_head": 2, "d_inner": 64, "initializer_range": 0.2},
    "xlm": {"emb_dim": 32, "n_layers": 2, "n_heads": 2},
}


def config(kind, **changes):
    if kind in _WIDTHS:
        return transformers.AutoConfig.for_model(kind, vocab_size=200, **_WIDTHS[kind], **changes)
    return toy.config(kind, **changes)


def save(folder, kind="bert", head=False, **changes):
    """With the toy tokenizer, or for XLNet its own."""
    torch.manual_seed(0)
    auto = transformers.AutoModelForSequenceClassification if head else transformers.AutoModel
    auto.from_config(config(kind, id2label=CLASSES, **changes)).save_pretrained(folder)
    if kind == "xlnet":
        save_sentencepiece(folder / "spiece.model", ["<cls>", "<sep>", "<pad>", "<mask>"])
    else:
        toy.tokenizer().save_pretrained(folder)
    return str(folder)


def save_sentencepiece(path, special):
    with path.open("wb") as file:
        sentencepiece.SentencePieceTrainer.train(
            sentence_iterator=(row["text"] + " [ ] $ #" for row in toy.rows(100)),
            model_writer=file,
            vocab_size=60,
            control_symbols=special,
            minloglevel=2,
        )


def change_json(path, **changes):
    path.write_text(json.dumps((json.loads(path.read_text()) if path.exists() else {}) | changes))


def ask(*hypotheses):
    doc = spacy.blank("en")("Ada works for Acme.")
    worded = [*map(Hypothesis, hypotheses)]
    return [Pair(doc[:1], doc[3:4], doc[:], (None, None), np.ones(2, bool), hypotheses=worded)]


def marker(encoder, **settings):
    """A model for one label."""
    model = marker_model(
        encoder=encoder, **{"reading": "pair", "freeze_embeddings": False} | settings
    )
    return model.initialize(Y=np.zeros((1, 2)))


def reloaded(model, **settings):
    return marker_model(reading="pair", **settings).from_bytes(model.to_bytes())
