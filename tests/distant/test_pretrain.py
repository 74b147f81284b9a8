import random
import re

import prose
import pytest
import spacy
import srsly
import torch
import toy
from safetensors.torch import load_file

from spacy_relval.distant.blanks.statements import MentionJob, Statements
from spacy_relval.distant.blanks.trainer import BlanksTrainer
from spacy_relval.distant.ledger import scratch_database
from spacy_relval.models.hf import pretrained
from spacy_relval.models.marker.blanks import MARKERS_FILE, BlanksNetwork
from spacy_relval.models.marker.windows import Cutter


@pytest.fixture
def pretrain(relval, parser, tmp_path):
    encoder = toy.save_encoder(tmp_path / "encoder", more_words=prose.VOCABULARY)
    srsly.write_jsonl(tmp_path / "text.jsonl", [{"text": text} for text in prose.texts(40)])

    def run(name, *options, fails=False):
        options = ["--encoder", encoder, "--parser", parser, "--learn-rate", 0.003, *options]
        return relval("pretrain", tmp_path / "text.jsonl", tmp_path / name, *options, fails=fails)

    return run


@pytest.fixture
def batch(parser, tmp_path):
    with scratch_database(tmp_path) as database:
        statements = Statements(database, MentionJob(parser).start()(prose.texts(40))["sentences"])
        return statements.batch(16, random.Random(0))


def test_a_batch_has_matches_and_pairs_that_share_one_mention(batch):
    pairs = [statement.pair for statement in batch]
    assert len(pairs) == 32 and pairs[::2] == pairs[1::2] and len(set(pairs)) == 16
    assert all(
        a.passage.text != b.passage.text for a, b in zip(batch[::2], batch[1::2], strict=True)
    )
    assert sum(any((a == c) != (b == d) for c, d in pairs) for a, b in pairs) > 24
    for pair, passage in batch:
        marked = passage.queries[0].first, passage.queries[0].second
        for lemma, (start, end, _) in zip(pair, marked, strict=True):
            assert passage.text[start:end].lower().startswith(lemma)


def test_seven_in_ten_mentions_are_blanked(batch, encoder):
    transformer, wordpieces = pretrained.download(encoder)
    network = BlanksNetwork(transformer, pretrained.download_tokenizer(encoder))
    units = Cutter(wordpieces, "ordered_pair", False, 32, 128).cut([s.passage for s in batch])
    rng = random.Random(0)
    windows = [network._blanked(unit[0], 0.7, rng) for unit in units * 20]
    inside = [w.ids[a + 1 : b] for w in windows for a, b in (w.slots[0][2:4], w.slots[0][4:6])]
    assert inside.count([network.mask]) / len(inside) == pytest.approx(0.7, abs=0.04)


def test_it_learns_and_both_components_take_the_folder(pretrain, tmp_path):
    printed = pretrain("blanks", "--steps", 120, "--checkpoint-every", 30, "--blank", 0.2)
    losses = [list(map(float, row)) for row in re.findall(r"loss (\S+)  word loss (\S+)", printed)]
    assert all(last < 0.85 * first for first, last in zip(losses[0], losses[-1], strict=True))
    nlp, roles = toy.with_ruler(), load_file(tmp_path / "blanks" / MARKERS_FILE)["roles"]
    data = toy.examples(nlp, toy.gold_docs(spacy.blank("en"), 20))
    for name in ("relation_classifier", "relation_validator"):
        pipe = nlp.add_pipe(name, config={"encoder": str(tmp_path / "blanks")})
        pipe.initialize(lambda: data)
        assert torch.equal(pipe.marker.network.encoder.roles.weight, roles)


def test_a_resumed_run_ends_as_an_unbroken_one(pretrain, tmp_path, monkeypatch):
    options = "--steps", 9, "--checkpoint-every", 3
    pretrain("whole", *options)
    learn = BlanksTrainer._learn
    with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
        patch.setattr(BlanksTrainer, "_learn", lambda self: learn(self) if self.step < 7 else 1 / 0)
        pretrain("broken", *options)
    assert "Resuming after step 6" in pretrain("broken", *options)
    whole, broken = (load_file(tmp_path / n / "model.safetensors") for n in ("whole", "broken"))
    assert all(torch.allclose(whole[name], broken[name], atol=1e-6) for name in whole)


def test_refusals(pretrain, tmp_path):
    assert "is also the input" in pretrain("encoder", fails=True)
    (tmp_path / "mine").mkdir()
    (tmp_path / "mine/notes.txt").write_text("mine")
    assert "won't be replaced" in pretrain("mine", fails=True)
    srsly.write_jsonl(tmp_path / "text.jsonl", [{"text": "Ada saw the red chair."}] * 9)
    assert "too small" in pretrain("blanks", fails=True)
