import pickle

import onnx
import pytest
import spacy
import srsly
import toy

from spacy_relval import RelvalError
from spacy_relval.corpus.docs import write_docbins

TEXTS = [row["text"] for row in toy.rows(30, seed=7)]


@pytest.fixture
def optimize(relval, tmp_path):
    write_docbins({tmp_path / "dev.spacy": toy.gold_docs(spacy.blank("en"), 60, seed=3)})

    def run(model, *options, fails=False):
        options = "--dev", tmp_path / "dev.spacy", *options
        return relval("optimize", model, tmp_path / "fast", *options, fails=fails)

    return run


def scores(docs):
    return [value for doc in docs for t in doc._.triplets for value in (t.score, t.validity)]


def test_an_optimised_pipeline_runs_like_any_other(optimize, pipeline_folder, trained, tmp_path):
    assert "validated F1" in optimize(pipeline_folder)
    fast = spacy.load(tmp_path / "fast")
    assert all(pipe.marker.is_optimized for _, pipe in fast.pipeline[1:])
    for _, pipe in fast.pipeline[1:]:
        weights = onnx.load_from_string(pipe.marker.network.encoder.session.graph).graph.initializer
        matrices = [each for each in weights if len(each.dims) == 2 and min(each.dims) > 1]
        assert {each.data_type for each in matrices} == {onnx.TensorProto.INT8}
    expected = scores(fast.pipe(TEXTS))
    assert len(expected) == 2 * sum(len(row["triplets"]) for row in toy.rows(30, seed=7))
    assert expected == pytest.approx(scores(trained.pipe(TEXTS)), abs=0.03)
    assert scores(map(fast, TEXTS)) == pytest.approx(expected, abs=2e-3)
    assert scores(fast.pipe(TEXTS, n_process=2, batch_size=8)) == pytest.approx(expected, abs=2e-3)
    assert scores(pickle.loads(pickle.dumps(fast)).pipe(TEXTS)) == expected
    with pytest.raises(RelvalError, match="can't be trained"):
        fast.update(toy.examples(fast, toy.gold_docs(fast, 3)))


def test_too_great_a_loss_is_refused(optimize, pipeline_folder, tmp_path, monkeypatch):
    monkeypatch.setattr("spacy_relval.models.onnx.rounding.WEIGHT_STEPS", 0.01)
    assert "int8 loses" in optimize(pipeline_folder, fails=True)
    assert not (tmp_path / "fast").exists()


@pytest.mark.parametrize("kind", ["roberta", "distilbert", "deberta-v2"])
def test_other_encoders(kind, tmp_path):
    nlp = toy.with_ruler()
    encoder = toy.save_encoder(tmp_path, kind, layers=1)
    settings = toy.settings(encoder, propose=True, threshold=0.0)
    validator = nlp.add_pipe("relation_validator", config=settings)
    toy.train(nlp, toy.gold_docs(nlp, 20), steps=3)

    def validities():
        return [max(t.validity for t in each) for each in validator.predict(docs)]

    docs = list(nlp.pipe(TEXTS[:9], disable=["relation_validator"]))
    validator.backend().sample = []
    before = validities()
    validator.backend().optimize()
    assert validities() == pytest.approx(before, abs=0.02) and validities() != before


def test_the_zero_shot_validator(optimize, relval, entailment_model, tmp_path):
    nlp = toy.with_ruler()
    schema = [{"label": "works_for", "head_types": ["Peop"], "tail_types": ["Org"]}]
    config = {"entailment_model": entailment_model, "schema": schema, "propose": True}
    nlp.add_pipe("relation_validator", config=config)
    nlp.to_disk(tmp_path / "slow")
    optimize(tmp_path / "slow")
    assert (tmp_path / "fast/relation_validator/encoder.onnx").exists()
    doc = spacy.load(tmp_path / "fast")("Acme employs Ada. Ben likes Lumora.")
    assert toy.words(doc._.validated_triplets) == [("Ada", "works_for", "Acme")]

    row = {"text": "Acme employs Ada.", "triplets": [{"head": "Acme", "label": "a", "tail": "Ada"}]}
    srsly.write_jsonl(tmp_path / "in.jsonl", [row])
    srsly.write_json(tmp_path / "schema.json", [{"label": "a"}])
    options = "--model", tmp_path / "fast", "--schema", tmp_path / "schema.json", "-o", "-"
    assert '"valid": true' in relval("validate", tmp_path / "in.jsonl", *options)
