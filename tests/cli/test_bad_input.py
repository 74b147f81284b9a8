"""What no reader can take gets one line that names the file, from every command."""

import shutil
from pathlib import Path

import pytest

from spacy_relval.files import DEEPEST

COMMANDS = [
    "extract {model} {file}",
    "validate {file} --model {model}",
    "validate good.jsonl --model {model} --schema {file}",
    "convert {file} out.spacy",
    "convert {file} out.spacy --format opennre",
    "graph {file}",
    "render {file} -o out.html",
]


def row(value):
    return f'{{"text": "Ada", "triplets": [], "meta": {{"a": {value}}}}}\n'


def nested(depth):
    return row("[" * depth + "]" * depth)


@pytest.fixture
def run(relval, pipeline_folder, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("good.jsonl").write_text(row(1))

    def run(command, file, content, fails=True):
        Path(file).write_text(content)
        args = (arg.format(model=pipeline_folder, file=file) for arg in command.split())
        return relval(*args, fails=fails)

    return run


@pytest.mark.parametrize("command", COMMANDS)
@pytest.mark.parametrize(
    ("file", "content", "cause"),
    [
        ("in.jsonl", nested(100_000), "nested more than 100 deep"),
        ("in.jsonl", nested(DEEPEST - 1), "nested more than 100 deep"),
        ("in.jsonl", row("1" * 5000), "a number has too many digits"),
        ("in.jsonl.bz2", row(1), "broken or cut-off bzip2 file"),
        ("in.jsonl.gz", row(1), "broken or cut-off gzip file"),
    ],
    ids=["bottomless", "deep", "digits", "bz2", "gz"],
)
def test_one_line(run, command, file, content, cause):
    error = run(command, file, content)
    assert error.startswith(f"Error: {file}") and cause in error and "\n" not in error


@pytest.mark.parametrize("command", COMMANDS[:2])
def test_the_deepest_row_comes_back(run, command):
    printed = run(f"{command} -o -", "in.jsonl", nested(DEEPEST - 2), fails=False)
    assert "[" * (DEEPEST - 2) in printed


def test_extracting_by_a_schema_without_labels(run):
    error = run("extract {model} good.jsonl --schema {file}", "schema.json", "[]")
    assert "schema.json has no labels" in error


def test_packaging_a_damaged_pipeline(run, pipeline_folder, capsys):
    shutil.copytree(pipeline_folder, "cut")
    assert "cut can't be loaded" in run("package cut wheels", "cut/tokenizer", "?")
    assert "Traceback" not in capsys.readouterr().err and not Path("wheels").exists()
