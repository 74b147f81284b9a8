import numpy as np
import pytest
import spacy
import srsly
import torch
import toy
import transformers
from spacy.util import load_config, registry

from spacy_relval import RelvalError
from spacy_relval.models.ner import long_docs
from spacy_relval.training.template import project_root

TEXTS = [row["text"] for row in toy.rows(20)]


def numbers(docs):
    found = [value for doc in docs for t in doc._.triplets for value in (t.score, t.validity)]
    assert found
    return found


def test_a_score_does_not_depend_on_its_neighbours(trained):
    texts = [*TEXTS, "it rained and " * 20 + TEXTS[0]]
    assert numbers(trained.pipe(texts)) == pytest.approx(numbers(map(trained, texts)), abs=1e-4)


def test_a_flattened_table_is_refused_at_the_limit(trained):
    with pytest.raises(RelvalError, match="character 11 .* over 5,000 pairs"):
        trained("It rained. " + "Ada Acme " * 1000)
    trained.get_pipe("relation_classifier").configure(max_pairs=1)
    assert trained("Ada works for Acme. Ben works for Acme.")._.triplets
    with pytest.raises(RelvalError, match="max_pairs"):
        trained("Ada Ben Acme")


def test_evidence_in_an_endless_sentence_is_a_stretch_of_it(trained):
    trained.get_pipe("relation_classifier").configure(threshold=0.0)
    triplets = trained(("it rained " * 200 + "Ada works for Acme ") * 8)._.triplets
    assert len(triplets) == 8
    for t in triplets:
        assert t.evidence.start <= t.head.start < t.evidence.end and len(t.evidence) <= 768


def test_bad_documents_are_named_and_the_others_written(relval, trained, tmp_path, capsys):
    @spacy.Language.component("fussy")
    def fussy(doc):
        return doc if "Porto" not in doc.text else {}["Porto"]

    trained.add_pipe("fussy")
    trained.to_disk(tmp_path / "model")
    bad = {"null": None, "table": "Ada Acme " * 1000, "blob": "(" * 999_000, "crash": "In Porto."}
    rows = [{"id": id, "text": text} for id, text in {"a": TEXTS[0], **bad, "z": TEXTS[1]}.items()]
    srsly.write_jsonl(tmp_path / "in.jsonl", rows)
    command = "extract", tmp_path / "model", tmp_path / "in.jsonl", "-o", tmp_path / "out.jsonl"
    assert "4 of the documents failed" in relval(*command, fails=True)
    errors = capsys.readouterr().err
    assert all(errors.count(f"document '{id}'") == 1 for id in bad)
    assert [row["id"] for row in srsly.read_jsonl(tmp_path / "out.jsonl")] == ["a", "z"]

    srsly.write_jsonl(tmp_path / "in.jsonl", [{"body": "a"}])
    assert "nothing was written" in relval(*command, fails=True)
    assert len(list(srsly.read_jsonl(tmp_path / "out.jsonl"))) == 2


def test_ner_reads_a_long_doc_in_chunks_as_it_would_whole(encoder, monkeypatch):
    name = {"components.ner.model.tok2vec.tok2vec.name": encoder}
    config = load_config(project_root() / "configs/ner.cfg", name)["components"]["ner"]["model"]
    config["tok2vec"]["tok2vec"]["get_spans"].update(window=32, stride=24)
    model, nlp = registry.resolve({"m": config["tok2vec"]})["m"], spacy.blank("en")
    docs = [nlp(" ".join(TEXTS * 5)), nlp(""), nlp(TEXTS[0])]
    model.initialize(docs)
    whole = model.predict(docs)
    monkeypatch.setattr(long_docs, "CHUNK", 192)
    for expected, found in zip(whole, model.predict(docs), strict=True):
        np.testing.assert_allclose(found, expected, atol=1e-4)


@spacy.Language.component("note_threads")
def note_threads(doc):
    doc.user_data["threads"] = torch.get_num_threads()
    return doc


def test_two_processes_take_more_weights_than_a_fork_server_takes_files(tmp_path, monkeypatch):
    """Each of the three models has over 256 tensors."""
    monkeypatch.setenv("OMP_NUM_THREADS", "2")
    deep = toy.config("bert", num_hidden_layers=17, id2label={0: "entailment", 1: "neutral"})
    transformers.AutoModelForSequenceClassification.from_config(deep).save_pretrained(tmp_path)
    toy.tokenizer().save_pretrained(tmp_path)
    name = {"components.ner.model.tok2vec.tok2vec.name": str(tmp_path)}
    ner = load_config(project_root() / "configs/ner.cfg", name)["components"]["ner"]
    nlp = toy.with_ruler()
    nlp.add_pipe(ner.pop("factory"), "ner", config=ner)
    nlp.add_pipe("relation_classifier", config=toy.settings(str(tmp_path), threshold=0.0))
    toy.train(nlp, toy.gold_docs(nlp, 3), steps=1)
    schema = nlp.get_pipe("relation_classifier").schema.to_json()
    nlp.add_pipe("relation_validator", config={"entailment_model": str(tmp_path), "schema": schema})
    nlp.add_pipe("note_threads")
    expected = numbers(nlp.pipe(TEXTS[:4]))
    docs = list(nlp.pipe(TEXTS[:4], n_process=2, batch_size=2))
    assert numbers(docs) == pytest.approx(expected, abs=1e-4)
    assert {doc.user_data["threads"] for doc in docs} == {1}


def test_mixed_precision_trains_and_predicts(trained, monkeypatch):
    """With the CPU's bfloat16 in the place of a GPU's."""
    exact = numbers(trained.pipe(TEXTS))
    monkeypatch.setattr("spacy_relval.models.devices.has_bfloat16", lambda device: True)
    mixed = numbers(trained.pipe(TEXTS))
    assert mixed != exact and mixed == pytest.approx(exact, abs=0.05)
    for _, pipe in trained.pipeline[1:]:
        pipe.configure(mixed_precision=False)
    assert numbers(trained.pipe(TEXTS)) == exact
    for _, pipe in trained.pipeline[1:]:
        pipe.configure(mixed_precision=True)
    losses = trained.update(toy.examples(trained, toy.gold_docs(trained, 10)))
    assert all(0 < loss < 1 for loss in losses.values())
