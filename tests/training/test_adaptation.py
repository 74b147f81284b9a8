import shutil
import warnings
from pathlib import Path

import pytest
import spacy
import srsly
import toy

from spacy_relval import Triplet
from spacy_relval.corpus.docs import write_docbins

NEW = [("{Peop} in {Loc}.", [(0, "lives_in", 1)]), ("{Peop} never saw {Loc}.", [])]
TEXT = "Ada works for Acme. Ben in Oslo. Lumora was sold to Norvane. Eli likes Acme."
FOUND = [
    ("Ada", "works_for", "Acme"),
    ("Ben", "lives_in", "Oslo"),
    ("Norvane", "org:owns", "Lumora"),
]


def save_corpus(folder, patterns, keep=None):
    nlp = spacy.blank("en")
    for seed, (part, size) in enumerate((("train", 120), ("dev", 48))):
        docs = toy.gold_docs(nlp, size, seed, patterns)
        for doc in docs:
            doc._.triplets = [t for t in doc._.triplets if keep in (None, t.label)]
        write_docbins({folder / f"{part}.spacy": docs})
    return folder


@pytest.mark.parametrize("rehearse", [True, False])
def test_a_new_label_is_learned_and_the_old_ones_kept(
    relval, project, pipeline_folder, tmp_path, rehearse
):
    """Either the first corpus is at hand, or the second has the old relations, unlabelled."""
    corpus = save_corpus(tmp_path / "new", NEW if rehearse else NEW + toy.PATTERNS, "lives_in")
    options = ["--earlier", save_corpus(tmp_path / "old", toy.PATTERNS)] * rehearse
    options += ["--configs", "configs", "--max-steps", 60]
    relval("adapt", pipeline_folder, corpus, tmp_path / "out", *options)
    nlp = spacy.load(tmp_path / "out/pipeline")
    assert nlp.pipe_names == ["entity_ruler", "relation_classifier", "relation_validator"]
    assert toy.words(nlp(TEXT)._.validated_triplets) == FOUND


@pytest.mark.parametrize("settings", [{}, {"reading": "pair", "pooling": "cls"}])
def test_before_any_step_it_answers_as_it_did(encoder, tmp_path, settings):
    old = toy.with_ruler()
    old.add_pipe("relation_classifier", config=toy.settings(encoder, **settings))
    toy.train(old, toy.gold_docs(old, 70, patterns=toy.PATTERNS[:7]), steps=60).to_disk(tmp_path)
    new = toy.with_ruler()
    pipe = new.add_pipe("relation_classifier")
    data = toy.examples(new, toy.gold_docs(new, 10, patterns=NEW))
    pipe.initialize(lambda: data, start_from=str(tmp_path))
    pipe.updates = 1
    assert pipe.labels[-1] == "lives_in" and pipe.inventory.types == ["Org", "Peop", "Loc"]
    text = "Acme employs Ada. Lumora was sold to Norvane."
    assert [t.score for t in new(text)._.triplets] == pytest.approx(
        [t.score for t in old(text)._.triplets]
    )
    assert old(text)._.triplets


def test_ner_learns_a_new_type(relval, project, encoder, tmp_path):
    srsly.write_jsonl(tmp_path / "a.jsonl", toy.rows(140, patterns=toy.PATTERNS[:7]))
    for step in ("convert", "train", "assemble"):
        project(step, corpus=str(tmp_path / "a.jsonl"), encoder=encoder, max_steps=30)
    options = "--earlier", "corpus/a", "--configs", "configs", "--max-steps", 40
    relval("adapt", "training/a/pipeline", save_corpus(tmp_path / "b", NEW), "training/b", *options)
    doc = spacy.load("training/b/pipeline")("Ben in Oslo. Ada works for Acme.")
    assert [m.label_ for m in doc.ents] == ["Peop", "Loc", "Peop", "Org"]
    assert Triplet(doc[0:1], "lives_in", doc[2:3]) in doc._.validated_triplets


def test_it_never_overwrites_its_source(relval, pipeline_folder, tmp_path):
    error = relval("adapt", pipeline_folder, tmp_path, pipeline_folder.parent, fails=True)
    assert "name another folder" in error


def adapt(relval, base, corpus, output, *options):
    relval("adapt", base, corpus, output, "--configs", "configs", *options)
    return spacy.load(output / "pipeline")


def test_it_ships_nothing_worse_than_it_started_from(relval, project, pipeline_folder, tmp_path):
    corpus = save_corpus(tmp_path / "new", toy.PATTERNS)
    swapped = [(text, [(t, label, h) for h, label, t in held]) for text, held in toy.PATTERNS]
    write_docbins({corpus / "train.spacy": toy.gold_docs(spacy.blank("en"), 120, patterns=swapped)})
    nlp = adapt(relval, pipeline_folder, corpus, tmp_path / "out", "--max-steps", 20)
    assert "training made it worse" in relval.stderr
    assert nlp(TEXT)._.triplets_json == spacy.load(pipeline_folder)(TEXT)._.triplets_json


def test_a_stray_triplet_does_not_widen_a_labels_types(pipeline_folder):
    stray = [("{Loc} likes {Org}.", [(0, "Works For", 1)])]
    usual = [("{Peop} works for {Org}.", [(0, "Works For", 1)])]

    def head_types(n_strays):
        nlp = spacy.blank("en")
        docs = toy.gold_docs(nlp, 30, patterns=usual) + toy.gold_docs(nlp, n_strays, patterns=stray)
        pipe = nlp.add_pipe("relation_classifier")
        with warnings.catch_warnings(action="ignore"):
            pipe.initialize(lambda: toy.examples(nlp, docs), start_from=str(pipeline_folder))
        assert len(pipe.labels) == 4
        return pipe.schema["works_for"].head_types

    assert (head_types(1), head_types(10)) == (("Peop",), ("Loc", "Peop"))


def test_the_preset_and_a_chosen_precision_hold_on(relval, project, trained, tmp_path):
    shutil.copytree("configs", "configs/mine", ignore=shutil.ignore_patterns("*/", "mine"))
    config = Path("configs/mine/validator.cfg")
    config.write_text(config.read_text().replace("dropout = 0.1", "dropout = 0.05"))
    trained.meta["relval_preset"] = "mine"
    trained.get_pipe("relation_validator").configure(precision=0.8, window=64)
    trained.to_disk(tmp_path / "base")
    corpus = save_corpus(tmp_path / "new", NEW + toy.PATTERNS)
    nlp = adapt(relval, tmp_path / "base", corpus, tmp_path / "out", "--max-steps", 60)
    validator = nlp.get_pipe("relation_validator")
    assert "lives_in" in validator.labels and nlp.meta["relval_preset"] == "mine"
    assert validator.threshold == validator.threshold_for(0.8) != validator.calibration.threshold
    used = spacy.util.load_config(tmp_path / "out/validator/model-best/config.cfg")
    assert used["training"]["dropout"] == 0.05
    assert used["components"]["relation_validator"]["window"] == 64
