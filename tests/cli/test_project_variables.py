import shlex
import subprocess
import sys
from pathlib import Path

import pytest
import srsly
import toy
from weasel.util import load_project_config, parse_config_overrides

from spacy_relval_plugin.project import complete_arguments

PATHS = [
    "o'brien's notes.jsonl",
    "a$b.jsonl",
    "${c}.jsonl",
    "C:\\new\\dir\\",
    '\\\\host\\"a".jsonl',
]


@pytest.fixture
def steps(relval, tmp_path):
    """The project's commands as Weasel has them, under these variables."""
    relval("init", tmp_path)

    def load(step="all", **variables):
        args = ["spacy", "project", "run", step, str(tmp_path)]
        args += [part for key, value in variables.items() for part in (f"--vars.{key}", value)]
        complete_arguments(args)
        config = load_project_config(tmp_path, overrides=parse_config_overrides(args[5:]))
        return {
            c["name"]: c | {"args": shlex.split(c["script"][0])[3:]} for c in config["commands"]
        }

    return load


@pytest.mark.parametrize("path", PATHS)
def test_a_path_reaches_every_step_and_its_deps_whole(steps, tmp_path, path):
    (tmp_path / path).touch()
    given = steps(corpus=path, encoder=path, schema=path)
    dep = "." if "${" in path else path
    for step in ("convert", "label", "pretrain"):
        assert (given[step]["args"][1], given[step]["deps"][0]) == (path, dep)
    args = given["configure"]["args"]
    assert args[args.index("--encoder") + 1] == args[args.index("--schema") + 1] == path
    assert dep in given["train-validator"]["deps"]


@pytest.mark.parametrize(("given", "meant"), [('""', ""), ('"a$b"', "a$b"), ('a"b"', 'a"b"')])
def test_a_value_may_be_a_json_string(steps, given, meant):
    assert steps(corpus=given)["convert"]["args"][1] == meant


@pytest.mark.parametrize(
    ("variables", "name"),
    [
        ({}, "starter"),
        ({"corpus": "../a b.v2.jsonl.gz"}, "a_b.v2"),
        ({"corpus": "x/brat/"}, "brat"),
        ({"corpus": "x/brat/", "name": "2024"}, "2024"),
    ],
)
def test_outputs_are_named_after_the_corpus(steps, variables, name):
    assert steps(**variables)["assemble"]["outputs"] == [f"training/{name}/pipeline"]


def test_every_local_file_among_the_seeds_is_a_dep(steps, tmp_path):
    for name in ("a.csv", "b.csv"):
        (tmp_path / name).touch()
    deps = steps(seeds="wordnet,a.csv,b.csv", annotated="")["label"]["deps"]
    assert deps == ["assets/starter", "a.csv", "b.csv"]


def test_a_namesake_and_a_missing_base_are_refused(steps, relval, tmp_path):
    srsly.write_jsonl(tmp_path / "export.jsonl", toy.rows(20))
    relval("prepare", tmp_path / "export.jsonl", tmp_path / "corpus/export")
    (tmp_path / "assets/export.jsonl").touch()
    with pytest.raises(SystemExit, match="--vars.name"):
        steps("inspect", corpus="assets/export.jsonl")
    with pytest.raises(SystemExit, match="distant workflow first"):
        steps("adapt")


def test_another_project_is_left_alone(tmp_path):
    (tmp_path / "project.yml").write_text("title: theirs")
    args = ["spacy", "project", "run", "all", str(tmp_path), "--vars.a", "$"]
    complete_arguments(args)
    assert args[-1] == "$"


def test_through_spacys_own_command(relval, tmp_path):
    relval("init", tmp_path)
    corpus = tmp_path / "it's $5 \\new" / "notes.jsonl"
    corpus.parent.mkdir()
    srsly.write_jsonl(corpus, toy.rows(100))
    command = ["spacy", "project", "run", "convert", tmp_path, "--vars.corpus", corpus]
    done = subprocess.run([sys.executable, "-m", *command], capture_output=True, text=True)
    assert Path(srsly.read_json(tmp_path / "corpus/notes/source.json")["source"]) == corpus, done
