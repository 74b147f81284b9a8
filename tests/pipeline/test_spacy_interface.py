"""What spaCy's users and commands expect of any trainable component."""

import os
import subprocess
import sys

import pytest
import spacy
import toy
from spacy.cli.debug_model import debug_model
from spacy.cli.evaluate import evaluate
from spacy.tokens import Doc
from spacy.util import load_config, load_model_from_config, registry
from thinc.api import Adam
from toy import words

from spacy_relval import RelvalError, Triplet
from spacy_relval.corpus.docs import write_docbins
from spacy_relval.training.template import project_root

NAMES = ["relation_classifier", "relation_validator"]
TEXT = "Ada works for Acme in Oslo. Ben in Lyon."
LIVES = [("{Peop} in {Loc}.", [(0, "lives_in", 1)])]


def numbers(doc):
    return [value for t in doc._.triplets for value in (t.score, t.validity)]


@pytest.mark.parametrize("name", NAMES)
def test_labels_can_be_given_in_the_place_of_examples(trained, encoder, name):
    def blank():
        return spacy.blank("en").add_pipe(name, config={"encoder": encoder})

    added, listed, copied = blank(), blank(), blank()
    assert [added.add_label(label) for label in ("b", "a", "B")] == [1, 1, 0]
    nothing = toy.examples(trained, [trained.make_doc("It rained.")])
    added.initialize(lambda: nothing)
    listed.initialize(lambda: nothing, labels=["b", "a"])
    copied.initialize(lambda: nothing, labels=trained.get_pipe(name).label_data)
    assert added.label_data == listed.label_data and added.labels == ("b", "a")
    assert copied.label_data == trained.get_pipe(name).label_data
    assert copied.update(toy.examples(trained, toy.gold_docs(trained, 10)))[name] > 0


def test_an_added_label_changes_nothing_until_it_is_taught(trained, tmp_path):
    before = numbers(trained(TEXT))
    assert [trained.get_pipe(name).add_label("lives_in") for name in NAMES] == [1, 1]
    trained.to_disk(tmp_path)
    nlp = spacy.load(tmp_path)
    assert numbers(doc := nlp(TEXT)) == pytest.approx(before)
    doc._.triplets = [Triplet(doc.ents[3], "lives_in", doc.ents[4])]
    assert "not trained on" in nlp.get_pipe(NAMES[1])(doc)._.triplets[0].reason

    data, sgd = toy.examples(nlp, toy.gold_docs(nlp, 30, 0, toy.PATTERNS + 5 * LIVES)), Adam(0.002)
    for _ in range(30):
        nlp.update(data, sgd=sgd)
    assert ("Ben", "lives_in", "Lyon") in words(nlp(TEXT)._.validated_triplets)


def test_exclude(trained):
    pipe = trained.get_pipe(NAMES[1])
    pipe.configure(threshold=0.25)
    whole, small, before = pipe.to_bytes(), pipe.to_bytes(exclude=["model"]), numbers(trained(TEXT))
    assert len(small) < len(whole) / 4
    for content, exclude in ((small, []), (whole, ["model"])):
        blank = spacy.blank("en").add_pipe(NAMES[1]).from_bytes(content, exclude=exclude)
        assert (blank.labels, blank.threshold) == (pipe.labels, 0.25)
        with pytest.raises(RelvalError, match="is not trained"):
            blank(trained.make_doc(TEXT))
    pipe.calibration.weights = {}
    pipe.from_bytes(whole, exclude=["cfg"])
    assert numbers(trained(TEXT)) != before
    pipe.from_bytes(small)
    assert numbers(trained(TEXT)) == before


def test_the_mentions_of_an_annotating_component_are_trained_on(encoder):
    """The ruler takes "Oslo" for a firm, and the gold for no mention at all."""

    def found(annotates):
        nlp = toy.with_ruler({"Loc": "Org"})
        nlp.add_pipe(NAMES[0], config=toy.settings(encoder))
        patterns = [toy.PATTERNS[0], ("{Peop} works for Oslo.", [])]
        toy.train(nlp, toy.gold_docs(nlp, 40, patterns=patterns), steps=40, annotates=annotates)
        return [t.tail.text for t in nlp("Ada works for Acme. Ben works for Oslo.")._.triplets]

    assert (found([]), found(["entity_ruler", NAMES[0]])) == (["Acme", "Oslo"], ["Acme"])


@pytest.mark.parametrize("name", NAMES)
def test_spacy_debug_model(encoder, tmp_path, capsys, name):
    write_docbins({(data := tmp_path / "data.spacy"): toy.gold_docs(spacy.blank("en"), 10)})
    overrides = {
        "paths.train": str(data),
        "paths.dev": str(data),
        f"components.{name}.encoder": encoder,
    }
    config = load_config(project_root() / f"configs/{name[9:]}.cfg", overrides)
    nlp = load_model_from_config(config)
    training = registry.resolve((config := nlp.config.interpolate())["training"])
    shown = {"print_after_init": True, "dimensions": True}
    debug_model(config, training, nlp, pipe := nlp.get_pipe(name), print_settings=shown)
    printed = capsys.readouterr().out
    assert all(part in printed for part in ("'marker'", "nO: 8", "width: 32", "looks good"))
    assert pipe.model.predict([toy.with_ruler()("Ada works for Acme in Oslo.")]).shape == (2, 8)


def test_spacy_evaluate(pipeline_folder, tmp_path, capsys):
    write_docbins({tmp_path / "test.spacy": toy.gold_docs(spacy.blank("en"), 10)})
    scores = evaluate(pipeline_folder, tmp_path / "test.spacy", spans_key="val", silent=False)
    assert scores["spans_val_f"] > 0.9 and "works_for" in capsys.readouterr().out


def test_an_extension_of_the_same_name_is_not_overwritten():
    own = Doc.remove_extension("triplets")
    Doc.set_extension("triplets", default="theirs")
    try:
        with pytest.raises(RelvalError, match=r"Other code has registered doc._.triplets"):
            spacy.blank("en").add_pipe(NAMES[0])
    finally:
        assert Doc.remove_extension("triplets")[0] == "theirs"
    spacy.blank("en").add_pipe(NAMES[0])
    assert Doc.get_extension("triplets") == own


def test_spacy_alone_is_left_as_it_was_and_forked_processes_do_not_hang(pipeline_folder):
    script = f"""
import multiprocessing, sys, spacy, torch
multiprocessing.set_start_method("fork")
spacy.blank("en")
assert "spacy_relval" not in sys.modules and not spacy.tokens.Doc.has_extension("triplets")
torch.set_num_threads(2)
torch.ones(2000, 2000).exp().sum()
nlp = spacy.load({str(pipeline_folder)!r})
docs = nlp.pipe(["Ada works for Acme in Oslo."] * 200, n_process=2, batch_size=100)
print(sum(len(doc._.validated_triplets) for doc in docs))
"""
    env = {key: value for key, value in os.environ.items() if key != "OMP_NUM_THREADS"}
    done = subprocess.run([sys.executable, "-c", script], env=env, capture_output=True, timeout=200)
    assert done.stdout.strip() == b"400", done.stderr
