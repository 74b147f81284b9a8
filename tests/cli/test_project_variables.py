import shlex
import subprocess
import sys
from pathlib import Path

import pytest
import srsly
import toy
from weasel.util import load_project_config, parse_config_overrides

from spacy_relval.cli._project import escape_variables, project_arguments

PATHS = ["o'brien's notes.jsonl", "a$b ${c}.jsonl", "C:\\new\\dir\\", '\\\\host\\"a".jsonl', ""]


@pytest.mark.parametrize("posix", [True, False])
@pytest.mark.parametrize("path", PATHS)
def test_a_path_reaches_every_step_whole(relval, tmp_path, path, posix):
    relval("init", tmp_path)
    args = ["spacy", "project", "run", "all", str(tmp_path), "--vars.corpus", path]
    escape_variables(args)
    overrides = {f"vars.{name}": args[-1] for name in ("corpus", "encoder", "schema")}
    steps = {
        c["name"]: c["script"][0]
        for c in load_project_config(tmp_path, overrides=overrides)["commands"]
    }
    given = {
        name: project_arguments(shlex.split(script, posix=posix)[3:])
        for name, script in steps.items()
        if "--from" not in script
    }
    assert given["convert"][1] == given["label"][1] == given["pretrain"][1] == path
    for option in ("--encoder", "--schema"):
        assert given["train"][given["train"].index(option) + 1] == path
    assert not any('"' in arg for each in given.values() for arg in each if arg != path)


@pytest.mark.parametrize(("given", "meant"), [('""', ""), ('"a$b"', "a$b"), ('a"b"', 'a"b"')])
def test_a_value_may_be_a_json_string(relval, tmp_path, given, meant):
    relval("init", tmp_path)
    args = ["spacy", "project", "run", "all", str(tmp_path), "--vars.corpus", given]
    escape_variables(args)
    overrides = parse_config_overrides(args[-2:])
    script = load_project_config(tmp_path, overrides=overrides)["commands"][0]["script"][0]
    assert project_arguments(shlex.split(script)[3:])[1] == meant


def test_another_project_is_left_alone(tmp_path):
    (tmp_path / "project.yml").write_text("title: theirs")
    args = ["spacy", "project", "run", "all", str(tmp_path), "--vars.a", "$"]
    escape_variables(args)
    assert args[-1] == "$"


def test_through_spacys_own_command(relval, tmp_path):
    relval("init", tmp_path)
    corpus = tmp_path / "it's $5 \\new" / "notes.jsonl"
    corpus.parent.mkdir()
    srsly.write_jsonl(corpus, toy.rows(100))
    command = ["spacy", "project", "run", "convert", tmp_path, "--vars.corpus", corpus]
    done = subprocess.run([sys.executable, "-m", *command], capture_output=True, text=True)
    assert Path(srsly.read_json(tmp_path / "corpus/notes/source.json")["source"]) == corpus, done
