"""A config swaps in the user's own parts."""

import json

import numpy as np
import pytest
import spacy
import toy
from spacy.cli.train import train
from spacy.util import load_config, registry
from thinc.api import Linear, Model, Relu, chain
from toy import words

from spacy_relval import RelvalError, Triplet, calibrate
from spacy_relval.corpus.docs import write_docbins
from spacy_relval.models.pairs import Hypothesis
from spacy_relval.training.template import project_root

CUES = ["works", "employs", "founded", "bought", "sold", "likes", "never"]
OWN = {
    "model": {"@architectures": "test.Cues.v1", "width": 32},
    "suggester": {"@misc": "test.neighbours.v1"},
}


@registry.architectures("test.Cues.v1")
def cue_model(width):
    def cues(model, pairs, is_train):
        between = [pair.context.doc[pair.first.end : pair.second.start].text for pair in pairs]
        return model.ops.asarray2f([[cue in text for cue in CUES] for text in between]), list

    return chain(Model("cues", cues), Relu(width, len(CUES)), Linear())


@registry.misc("test.neighbours.v1")
def neighbours():
    return lambda mentions, sentences: zip(mentions[1:], mentions, strict=False)


@registry.misc("test.verbatim.v1")
def verbatim():
    return lambda questions: [4.0 if q.hypothesis in q.premise else -4.0 for q in questions]


@registry.scorers("test.count.v1")
def count():
    def score(examples, with_gold_mentions, source, **options):
        return {source: sum(len(doc._.triplets) for doc in with_gold_mentions)}

    return score


@registry.misc("test.label_only.v1")
def label_only():
    class Wording(registry.misc.get("spacy_relval.template_wording.v1")):
        def __call__(self, pair, option, inventory):
            label_only.calls += 1
            return Hypothesis(*inventory.describe(option))

    label_only.calls = 0
    return Wording()


def test_spacy_train_with_an_own_model_and_suggester(tmp_path):
    gold = toy.gold_docs(spacy.blank("en"), 70, patterns=toy.PATTERNS[:7])
    write_docbins({(data := tmp_path / "data.spacy"): gold})
    config = load_config(project_root() / "configs/classifier.cfg")
    config["components"]["relation_classifier"] = {"factory": "relation_classifier", **OWN}
    config["training"]["optimizer"]["learn_rate"] = 0.05
    config["training"] |= {"max_steps": 40, "eval_frequency": 40}
    config.to_disk(tmp_path / "own.cfg")
    paths = dict.fromkeys(["paths.train", "paths.dev"], str(data))
    train(tmp_path / "own.cfg", tmp_path / "out", overrides=paths)

    nlp = toy.with_ruler()
    nlp.add_pipe("relation_classifier", source=spacy.load(tmp_path / "out/model-best"))
    assert words(nlp("Acme employs Ada. It rained.")._.triplets) == [("Ada", "works_for", "Acme")]
    assert nlp("Ada works for Ben and Acme.")._.triplets == []  # they are no neighbours
    assert words(nlp("Ada founded. It is Acme.")._.triplets) == [("Ada", "founded", "Acme")]
    manifest = json.loads(
        (tmp_path / "out/model-best/relation_classifier/component.json").read_text()
    )
    assert manifest["files"] == ["model.thinc", "schema.json"]


def test_a_validator_with_an_own_model_is_calibrated_and_saved(tmp_path):
    nlp = toy.with_ruler()
    nlp.add_pipe("relation_validator", config=OWN | {"propose": True})
    gold = toy.gold_docs(nlp, 70, patterns=toy.PATTERNS[:7])
    calibrate(toy.train(nlp, gold, steps=60, rate=0.05), gold)
    nlp.to_disk(tmp_path)
    doc = spacy.load(tmp_path)("Ada founded Acme.")
    assert words(doc._.validated_triplets) == [("Ada", "founded", "Acme")]
    with pytest.raises(RelvalError, match="another model than it was saved with"):
        spacy.blank("en").add_pipe("relation_validator").from_disk(tmp_path / "relation_validator")


def test_the_default_blocks_do_what_the_flat_settings_do(encoder, tmp_path):
    model = toy.settings(encoder, reading="pair", markers="plain", hypotheses="auto")
    blocks = {
        "model": {"@architectures": "spacy_relval.MarkerModel.v1", **model},
        "suggester": {"@misc": "spacy_relval.nearby_pairs.v1", "max_distance": 2},
        "wording": {"@misc": "spacy_relval.paper_wording.v1"},
    }
    found = []
    for config in (model | {"max_distance": 2, "wording": "paper"}, blocks):
        nlp = toy.with_ruler()
        nlp.add_pipe("relation_validator", config=config | {"propose": True})
        toy.train(nlp, toy.gold_docs(nlp, 20, patterns=toy.PATTERNS[:3]), steps=3).to_disk(tmp_path)
        found.append(spacy.load(tmp_path)("Ada works for Acme and Lumora.")._.triplets_json)
    assert found[0] == found[1] and {t["tail"]["text"] for t in found[0]} == {"Acme"}


def test_the_marker_model_learns_inside_another(encoder):
    registry.architectures("test.Wrapped.v1", func=lambda inner: chain(inner, Linear(nI=6)))
    inner = {"@architectures": "spacy_relval.MarkerModel.v1", **toy.settings(encoder)}
    nlp = toy.with_ruler()
    model = {"@architectures": "test.Wrapped.v1", "inner": inner}
    pipe = nlp.add_pipe("relation_classifier", config={"model": model})
    toy.train(nlp, toy.gold_docs(nlp, 70, patterns=toy.PATTERNS[:7]), steps=60)
    fresh = toy.with_ruler()
    fresh.add_pipe("relation_classifier", config={"model": model}).from_bytes(pipe.to_bytes())
    assert words(fresh("Acme employs Ada.")._.triplets) == [("Ada", "works_for", "Acme")]


def test_an_own_entailment_back_end(tmp_path):
    nlp = toy.with_ruler()
    schema = [{"label": "likes", "template": "{head} likes {tail}"}]
    config = {"schema": schema, "entailment": {"@misc": "test.verbatim.v1"}, "propose": True}
    nlp.add_pipe("relation_validator", config=config)
    nlp.to_disk(tmp_path)
    doc = spacy.load(tmp_path)("Ada likes Ben. Eli never saw Ben.")
    assert words(doc._.validated_triplets) == [("Ada", "likes", "Ben")]
    assert doc._.validated_triplets[0].validity == pytest.approx(1 / (1 + np.exp(-4)))


def test_an_own_scorer_and_wording(pipeline_folder):
    own = {"scorer": {"@scorers": "test.count.v1"}}
    config = {
        "relation_classifier": own,
        "relation_validator": {"wording": {"@misc": "test.label_only.v1"}},
    }
    nlp = spacy.load(pipeline_folder, config={"components": config})
    scores = nlp.evaluate(toy.examples(nlp, toy.gold_docs(nlp, 3)))
    assert scores["relation_classifier"] == 3 and "rel_f" not in scores and label_only.calls


@pytest.mark.parametrize(
    ("config", "message"),
    [
        (OWN | {"encoder": "other"}, "encoder has no effect beside a block for model"),
        (OWN | {"max_distance": 3}, "max_distance has no effect beside a block for suggester"),
        ({"model": "bert"}, "must be null or a registry block"),
        ({"propose": "yes"}, "must be true or false"),
        ({"threshold": 1.5}, "threshold is 1.5, but must be a number from 0 to 1"),
        ({"read_below": None}, "read_below is None, but must be a number"),
        ({"window": 20.5}, "must be a whole number of 16 or more"),
        ({"reading": "sentence"}, "must be one of: pair, ordered_pair"),
        ({"model": {"@architectures": "spacy_relval.MarkerModel.v1"}}, "needs reading 'pair'"),
        ({"entailment_model": "a", "wrong_labels": 2}, "wrong_labels can have no effect"),
    ],
)
def test_settings_that_cannot_hold_are_named(config, message):
    with pytest.raises(RelvalError, match=message):
        spacy.blank("en").add_pipe("relation_validator", config=config)


def test_a_zero_shot_validator_takes_no_setting_of_a_trained_one(entailment_model, tmp_path):
    def run(nlp):
        doc = nlp.make_doc("Ada works for Acme.")
        doc._.triplets = [Triplet(doc[:1], "works_for", doc[3:4])]
        return nlp(doc)._.validated_triplets

    schema, nlp = [{"label": "works_for"}], spacy.blank("en")
    nlp.add_pipe("relation_validator", config={"schema": schema, "window": 64})
    nlp.to_disk(tmp_path / "untrained")
    for each in (nlp, spacy.load(tmp_path / "untrained")):
        with pytest.raises(RelvalError, match="zero-shot, where window can have no effect"):
            run(each)

    config = {"schema": schema, "entailment_model": entailment_model}
    pipe = nlp.replace_pipe("relation_validator", "relation_validator", config=config)
    assert run(nlp)
    with pytest.raises(RelvalError, match="window can have no effect"):
        pipe.configure(window=64)
    nlp.to_disk(tmp_path / "saved")
    with pytest.raises(RelvalError, match="window can have no effect"):
        spacy.load(tmp_path / "saved", config={"components.relation_validator.window": 64})
