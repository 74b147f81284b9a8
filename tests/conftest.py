import pytest
import spacy
import toy
from hypothesis import settings

from spacy_relval import calibrate
from spacy_relval.cli import main

settings.register_profile("quick", max_examples=40, deadline=None, derandomize=True, database=None)
settings.load_profile("quick")


@pytest.fixture(scope="session")
def encoder(tmp_path_factory):
    return toy.save_encoder(tmp_path_factory.mktemp("encoder"))


@pytest.fixture(scope="session")
def entailment_model(tmp_path_factory):
    return toy.save_entailment_model(tmp_path_factory.mktemp("entailment"))


@pytest.fixture(scope="session")
def pipeline_folder(encoder, tmp_path_factory):
    nlp = toy.with_ruler()
    nlp.add_pipe("relation_classifier", config=toy.settings(encoder))
    nlp.add_pipe("relation_validator", config=toy.settings(encoder))
    toy.train(nlp, toy.gold_docs(nlp, 200), steps=200)
    calibrate(nlp, toy.gold_docs(nlp, 60, seed=1))
    folder = tmp_path_factory.mktemp("trained") / "pipeline"
    nlp.to_disk(folder)
    return folder


@pytest.fixture
def trained(pipeline_folder):
    """A ruler, a classifier and a validator; a fresh copy for each test."""
    return spacy.load(pipeline_folder)


@pytest.fixture
def relval(capsys):
    """Runs a command and returns what it printed, or with fails=True its error message."""

    def run(*args, fails=False):
        capsys.readouterr()
        with pytest.raises(SystemExit) as stop:
            main([str(arg) for arg in args])
        assert bool(stop.value.code) == fails, stop.value.code
        return stop.value.code if fails else capsys.readouterr().out

    return run
