import gc
import multiprocessing
import os
import re
import shlex
import shutil
import subprocess
import sys
import zipfile
from functools import cache
from pathlib import Path

import catalogue
import prose
import pytest
import spacy
import srsly
import torch
import toy
from filelock import FileLock
from hypothesis import settings
from spacy.cli import app as spacy_app
from spacy.lang.en import English
from typer.main import get_command
from weasel.cli.run import project_run
from weasel.util import parse_config_overrides

from spacy_relval.cli import main
from spacy_relval.files import replacing
from spacy_relval.training import wheels
from spacy_relval_plugin.project import complete_arguments

settings.register_profile("quick", max_examples=40, deadline=None, derandomize=True, database=None)
settings.load_profile("quick")
# Tiny models gain nothing by threads, which on a busy machine wait for each other.
torch.set_num_threads(1)
# With torch and transformers loaded, the collector would take a fifth of the time.
gc.set_threshold(100_000)
# Each process of `nlp.pipe` would import these again.
multiprocessing.set_forkserver_preload(["spacy", "transformers.models.bert.modeling_bert"])
# Registries search all entry points anew for each block of a config and each span of a DocBin.
catalogue.Registry._get_entry_points = cache(catalogue.Registry._get_entry_points)
for codecs in (srsly.msgpack_decoders, srsly.msgpack_encoders):
    codecs.get_all = cache(codecs.get_all)
# Each new pipeline compiles 1,300 special cases. The tests' texts need only these.
English.Defaults.tokenizer_exceptions = {
    text: tokens
    for text, tokens in English.Defaults.tokenizer_exceptions.items()
    if re.fullmatch(r"[A-Za-z.]+\.|[a-z]+n't|'s|\s+", text)
}


@pytest.fixture(autouse=True)
def seeded():
    """A test's result doesn't depend on those that ran before it."""
    spacy.util.fix_random_seed(0)


@pytest.fixture(scope="session")
def made_once(tmp_path_factory):
    """Gives a folder that the first of pytest's workers to ask for it has filled."""
    root = tmp_path_factory.getbasetemp()
    root = root.parent if "PYTEST_XDIST_WORKER" in os.environ else root

    def folder(name, fill):
        with FileLock(root / f"{name}.lock"):
            if not (root / name).exists():
                with replacing(root / name) as new:
                    fill(new)
        return root / name

    return folder


@pytest.fixture(scope="session")
def encoder(made_once):
    return str(made_once("encoder", toy.save_encoder))


@pytest.fixture(scope="session")
def entailment_model(made_once):
    return str(made_once("entailment", toy.save_entailment_model))


@pytest.fixture(scope="session")
def pipeline_folder(encoder, made_once):
    return made_once("pipeline", lambda new: toy.trained_pipeline(encoder).to_disk(new))


@pytest.fixture(scope="session")
def parser(tmp_path_factory):
    return prose.save_parser(tmp_path_factory.mktemp("parser"))


@pytest.fixture(scope="session")
def wordnet(tmp_path_factory):
    return prose.save_wordnet(tmp_path_factory.mktemp("wordnet"))


@pytest.fixture
def project(relval, tmp_path, monkeypatch):
    """Runs a workflow of a new project, its scripts and `spacy package` within this process.
    `project.ran` lists the commands of the last run."""
    root = tmp_path / "my project"
    relval("init", root)
    monkeypatch.chdir(root)
    for config in root.glob("configs/*.cfg"):
        toy.speed_up(config)
    monkeypatch.setattr("spacy_relval.training.schedule.ONE_PAIR_BATCH_WORDS", toy.BATCH_WORDS)
    run_apart = wheels._run

    def run_module(module, *args):
        if module == "spacy":
            get_command(spacy_app)(list(map(str, args)), standalone_mode=False)
        else:
            run_apart(module, *args)

    monkeypatch.setattr(wheels, "_run", run_module)

    def run(workflow, **variables):
        printed, run.ran = [], []

        def run_scripts(scripts, **options):
            for _, _, module, *args in map(shlex.split, scripts):
                run.ran.append(f"{module} {args[0]}")
                if module == "spacy":
                    run_module(module, *args)
                else:
                    printed.append(relval(*args))

        monkeypatch.setattr("weasel.cli.run.run_commands", run_scripts)
        args = ["spacy", "project", "run", workflow, str(root)]
        args += [part for key, value in variables.items() for part in (f"--vars.{key}", str(value))]
        complete_arguments(args)
        project_run(root, workflow, overrides=parse_config_overrides(args[5:]))
        return "".join(printed)

    return run


@pytest.fixture
def from_wheels(tmp_path, monkeypatch):
    """Unpacks the project's wheels, deletes the project, and runs a script offline elsewhere."""

    def run(script):
        root, site = Path.cwd(), tmp_path / "site"
        for wheel in (root / "packages").iterdir():
            zipfile.ZipFile(wheel).extractall(site)
        monkeypatch.chdir(site)
        shutil.rmtree(root)
        env = os.environ | {"PYTHONPATH": str(site), "HF_HUB_OFFLINE": "1"}
        command = [sys.executable, "-c", script]
        done = subprocess.run(command, env=env, capture_output=True, text=True)
        assert not done.returncode, done.stderr
        return done.stdout

    return run


@pytest.fixture
def trained(pipeline_folder):
    """A ruler, a classifier and a validator; a fresh copy for each test."""
    return spacy.load(pipeline_folder)


@pytest.fixture
def relval(capsys):
    """Runs a command and returns what it printed, or with fails=True its error message. After a
    success, `relval.stderr` has the rest."""

    def run(*args, fails=False):
        capsys.readouterr()
        with pytest.raises(SystemExit) as stop:
            main([str(arg) for arg in args])
        assert bool(stop.value.code) == fails, stop.value.code
        if fails:
            return stop.value.code
        printed, run.stderr = capsys.readouterr()
        return printed

    return run
