"""A pipeline's config tells what it does, and what it saves loads anywhere."""

import shutil
from pathlib import Path

import pytest
import spacy
import srsly
import toy
from spacy.util import load_config
from thinc.api import Adam

from spacy_relval import RelvalError, calibrate

NAME = "relation_validator"


def setting(nlp, key):
    return getattr(nlp.get_pipe(NAME).settings, key)


@pytest.mark.parametrize("is_sourced", [False, True])
def test_the_config_is_the_home_of_the_settings(trained, tmp_path, is_sourced):
    nlp = toy.with_ruler() if is_sourced else trained
    pipe = nlp.add_pipe(NAME, source=trained) if is_sourced else nlp.get_pipe(NAME)
    type_map = {"a:b.c": "Peop", "$": "Org"}
    pipe.configure(threshold=0.9, max_distance=7, type_map=type_map)
    nlp.to_disk(tmp_path)
    for config in (trained.config, load_config(tmp_path / "config.cfg")):
        assert (
            config["components"][NAME]["threshold"],
            config["components"][NAME]["max_distance"],
        ) == (0.9, 7)
    assert setting(spacy.load(tmp_path), "type_map") == type_map

    defaults = {"threshold": None, "max_distance": 100}
    for key, value in defaults.items():
        assert (
            setting(spacy.load(tmp_path, config={f"components.{NAME}.{key}": value}), key) == value
        )
    text = (tmp_path / "config.cfg").read_text()
    (tmp_path / "config.cfg").write_text(text.replace("max_distance = 7", "max_distance = 100"))
    assert setting(spacy.load(tmp_path), "max_distance") == 100


def test_a_blank_component_takes_the_saved_settings(trained, tmp_path):
    trained.get_pipe(NAME).configure(max_distance=7)
    trained.to_disk(tmp_path)
    nlp = toy.with_ruler()
    for name in trained.pipe_names[1:]:
        nlp.add_pipe(name)
    nlp.from_disk(tmp_path)
    assert setting(nlp, "max_distance") == nlp.config["components"][NAME]["max_distance"] == 7


def test_calibration_shows_in_the_config(trained):
    gold = toy.gold_docs(trained, 60)
    calibrate(trained, gold, precision=0.9)
    assert trained.config["components"][NAME]["threshold"] == trained.get_pipe(NAME).threshold
    calibrate(trained, gold)
    assert trained.config["components"][NAME]["threshold"] is None


@pytest.mark.parametrize("override", [{"markers": "plain"}, {"schema": [{"label": "a"}]}])
def test_an_override_that_the_weights_rule_out_is_refused(pipeline_folder, override):
    with pytest.raises(RelvalError, match=f"gives {NAME} the {next(iter(override))}"):
        spacy.load(pipeline_folder, config={"components": {NAME: override}})


@pytest.mark.parametrize("there", [None, "no JSON", '[{"label": "another"}]'])
def test_a_schema_file_stays_behind(entailment_model, tmp_path, monkeypatch, there):
    monkeypatch.chdir(tmp_path)
    srsly.write_json("schema.json", [{"label": "works_for"}])
    nlp = spacy.blank("en")
    model = shutil.copytree(entailment_model, tmp_path / "a$b")
    nlp.add_pipe(NAME, config={"schema": "schema.json", "entailment_model": str(model)})
    nlp.to_disk("saved")
    Path("schema.json").write_text(there) if there else Path("schema.json").unlink()
    spacy.load("saved").to_disk("again")
    assert spacy.load("again").get_pipe(NAME).labels == ("works_for",)
    other = spacy.load("again", config={f"components.{NAME}.schema": [{"label": "owns"}]})
    assert other.get_pipe(NAME).labels == ("owns",)


@pytest.mark.parametrize("name", ["model.safetensors", "tokenizer.json", "component.json"])
def test_a_cut_off_file_is_named_in_one_line(pipeline_folder, tmp_path, name):
    file = shutil.copytree(pipeline_folder, tmp_path / "cut") / NAME / name
    file.write_bytes(file.read_bytes()[:100])
    with pytest.raises(RelvalError, match=r"\A.*(cut off|damaged).*\Z"):
        spacy.load(tmp_path / "cut")


def rate_after_a_step(encoder, sgd=None, **settings):
    nlp = spacy.blank("en")
    pipe = nlp.add_pipe("relation_classifier", config={"encoder": encoder, **settings})
    data = toy.examples(nlp, toy.gold_docs(nlp, 10))
    nlp.initialize(lambda: data)
    weights = pipe.marker.network.encoder.transformer.encoder.layer[0].output.dense.bias
    before = weights.detach().clone()
    nlp.update(data, sgd=sgd)
    return (weights - before).abs().max().item()  # Adam's first step is as long as its rate


def test_a_chosen_rate_is_honoured_or_refused(encoder):
    assert rate_after_a_step(encoder, Adam(0.001)) == pytest.approx(0.001, rel=0.02)
    assert rate_after_a_step(encoder) == pytest.approx(0.0003, rel=0.02)
    with pytest.raises(RelvalError, match="rate is 0.001, .* max_learn_rate of 0.0005"):
        rate_after_a_step(encoder, Adam(0.001), max_learn_rate=0.0005)


def test_averages_are_used_for_a_while(trained):
    sgd, data = Adam(0.003, use_averages=True), toy.examples(trained, toy.gold_docs(trained, 10))
    for _ in range(3):
        trained.update(data, sgd=sgd)

    def score():
        return trained("Ada founded Acme.")._.triplets[0].score

    before = score()
    with trained.use_params(sgd.averages):
        assert score() != before
    assert score() == before
