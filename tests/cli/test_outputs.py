"""No command destroys what isn't its own output."""

import bz2
import json
import os
import shutil
import stat
import subprocess
import sys
from pathlib import Path

import pytest
import spacy
import srsly
import toy

from spacy_relval.corpus.docs import write_docbins
from spacy_relval.files import replacing
from spacy_relval.scratch import PREFIX, sweep


def snapshot():
    return {path: path.is_file() and path.read_bytes() for path in Path().rglob("*")}


@pytest.fixture
def folder(pipeline_folder, tmp_path, monkeypatch):
    """A user's project."""
    monkeypatch.chdir(tmp_path)
    shutil.copytree(pipeline_folder, "model")
    shutil.copytree(pipeline_folder, "noted")
    spacy.blank("en").to_disk("theirs")
    for part in ("train", "dev", "test"):
        write_docbins({Path(f"corpus/{part}.spacy"): toy.gold_docs(spacy.blank("en"), 20)})
    for name in ("gold.jsonl", "more.jsonl", "texts/a.jsonl", "notes"):
        Path(name).parent.mkdir(exist_ok=True)
        srsly.write_jsonl(name, toy.rows(20))
    files = {
        "config.cfg": "[nlp]",
        "noted/relation_validator/notes.txt": "mine",
        "out/classifier/notes.txt": "mine",
        "other/mentions/notes.txt": "mine",
        "lab/schema.json": '[{"label": "mine"}]',
        "index.html": "<!doctype html><p>mine",
        "pairs.csv": "head,tail,label\na,b,c\n",
        "import/nodes.csv": "id:ID,mine\n",
        "tacred.json": '[{"token": []}]',
        "chunks.jsonl": 'Exported today\n{"page_content": "mine"}\n',
        "wide.jsonl": '{"text": "mine"}'.encode("utf-16-le").decode(),
        "empty.jsonl": "\n",
        "results.jsonl": '{"text": "a", "triplets": []}\n',
    }
    for name, text in files.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text(text)
    Path("link.jsonl").symlink_to("gold.jsonl")
    Path("texts/linked").symlink_to("../lab")


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("calibrate model corpus/dev.spacy -o .", "holds"),
        ("calibrate model corpus/dev.spacy -o theirs", "is not a pipeline with relation"),
        ("calibrate noted corpus/dev.spacy -o noted", "also holds relation_validator/notes.txt"),
        ("calibrate model corpus/dev.spacy -o gold.jsonl", "is a file"),
        ("assemble out . --dev corpus/dev.spacy", "holds"),
        ("optimize model noted --dev corpus/dev.spacy", "also holds"),
        ("optimize model model/fast --dev corpus/dev.spacy", "lies in the input"),
        ("convert gold.jsonl more.jsonl", "end the name in .spacy"),
        ("convert gold.jsonl notes", "is not a DocBin"),
        ("convert gold.jsonl a.spacy --dev a.spacy", "two outputs"),
        ("prepare corpus corpus", "is also the input"),
        ("extract model gold.jsonl -o gold.jsonl", "is also the input"),
        ("extract model gold.jsonl -o link.jsonl", "is also the input"),
        ("extract model gold.jsonl -o more.jsonl", "is not JSONL of results"),
        ("extract model gold.jsonl -o chunks.jsonl", "is not JSONL of results"),
        ("extract model gold.jsonl -o wide.jsonl", "is not JSONL of results"),
        ("extract model texts -o texts/out.jsonl", "lies in the input"),
        ("extract model texts -o lab/out.jsonl", "lies in the input"),
        ("extract model gold.jsonl -o texts", "is a folder"),
        ("extract model gold.jsonl -o gold.jsonl/a.jsonl", "lies in the input"),
        ("extract model gold.jsonl -o notes/a.jsonl", "notes is a file"),
        ("extract model gold.jsonl -o a.csv", "end the name in .jsonl"),
        ("extract model gold.jsonl -o a.jsonl.xz", "end the name in .jsonl"),
        ("extract model empty.jsonl -o results.jsonl", "has no text"),
        ("validate empty.jsonl -o results.jsonl --model model", "holds no rows"),
        ("validate gold.jsonl -o more.jsonl --model model", "is not JSONL of results"),
        ("evaluate model corpus/dev.spacy -o model/meta.json", "lies in the input"),
        ("evaluate model corpus/dev.spacy -o tacred.json", "is not JSON of scores"),
        ("evaluate model corpus/dev.spacy -o index.json", "index.html exists"),
        ("render gold.jsonl -o index.html", "is not an HTML page of ours"),
        ("render gold.jsonl -o more.jsonl", "end the name in .html"),
        ("graph gold.jsonl -o pairs.csv", "is not a table of edges"),
        ("graph gold.jsonl -o more.jsonl --format csv", "is not a table of edges"),
        ("graph gold.jsonl -o import --format neo4j", "is not a table of edges"),
        ("train corpus out", "is not a component"),
        ("train corpus other", "is not a pipeline"),
        ("adapt model corpus out", "is not a component"),
        ("distant gold.jsonl lab --seeds color", "schema.json exists"),
        ("distant gold.jsonl other --seeds color", "is not a pipeline"),
        ("pretrain gold.jsonl theirs --steps 1", "is not a pretrained encoder"),
        ("paper corpus corpus -o a.json", "is also the input"),
        ("package model model", "is also the input"),
    ],
)
def test_refused_with_nothing_touched(relval, folder, command, message):
    before = snapshot()
    error = relval(*command.split(), fails=True)
    assert message in error and "\n" not in error
    assert snapshot() == before


@pytest.mark.parametrize(
    "command",
    [
        "calibrate model corpus/dev.spacy -o model",
        "convert gold.jsonl made",
        "extract model gold.jsonl -o made",
        "validate gold.jsonl --model model -o made.jsonl.gz",
        "evaluate model corpus/dev.spacy -o made.json",
        "evaluate model corpus/dev.spacy --report made",
        "evaluate model corpus/dev.spacy --plots made",
        "evaluate model corpus/dev.spacy -o made",
        "render gold.jsonl -o made",
        *(
            f"graph gold.jsonl --format {f} -o made"
            for f in "html csv turtle graphml neo4j".split()
        ),
    ],
)
def test_its_own_output_is_replaced_and_stays_private(relval, folder, command):
    relval(*command.split())
    output = Path(command.split()[-1])
    output.chmod(mode := 0o700 if output.is_dir() else 0o600)
    names = set(snapshot())
    relval(*command.split())
    assert stat.S_IMODE(output.stat().st_mode) == mode and set(snapshot()) == names


def test_a_pipeline_with_spacys_own_components_is_replaced(relval, folder):
    nlp = spacy.load("model")
    for name in ("sentencizer", "attribute_ruler", "span_ruler", "merge_entities"):
        nlp.add_pipe(name)
    nlp.to_disk("earlier")
    relval("calibrate", "model", "corpus/dev.spacy", "-o", "earlier")
    assert spacy.load("earlier").pipe_names == spacy.load("model").pipe_names


def test_a_write_protected_output_stays(relval, folder):
    Path("results.jsonl").chmod(0o444)
    assert "read-only" in relval(
        "extract", "model", "gold.jsonl", "-o", "results.jsonl", fails=True
    )


def test_bzip2(relval, folder):
    relval("extract", "model", "gold.jsonl", "-o", "out.jsonl.bz2")
    assert len(bz2.decompress(Path("out.jsonl.bz2").read_bytes()).splitlines()) == 20
    assert "20 documents" in relval("convert", "out.jsonl.bz2", "again.spacy")


def test_a_mistyped_corpus_leaves_the_mention_finder(relval, folder):
    relval("init", "project")
    shutil.copytree("model", "trained/mentions")
    before = snapshot()
    assert "no such file" in relval(
        *"train korpus trained --configs project/configs".split(), fails=True
    )
    assert snapshot() == before


def test_namesakes_do_not_share_a_corpus(relval, folder):
    for name in "ab":
        Path(name).mkdir()
        shutil.copy("gold.jsonl", f"{name}/export.jsonl")
    for _ in range(2):
        relval("prepare", "a/export.jsonl", "corpus/export")
    assert "--vars.name" in relval("prepare", "b/export.jsonl", "corpus/export", fails=True)
    os.mkdir("moved")
    for name in ("a", "corpus"):
        shutil.move(name, "moved")
    relval("prepare", "moved/a/export.jsonl", "moved/corpus/export")


def test_what_a_killed_run_left_goes_and_a_live_ones_stays(relval, folder):
    script = (
        "import os, pathlib; from spacy_relval.files import replacing\n"
        "with replacing(pathlib.Path('out.jsonl')) as new: new.write_text('half'); os._exit(9)"
    )
    subprocess.run([sys.executable, "-c", script])
    (left,) = Path().glob(".*")
    with replacing(Path("live.txt")) as new:
        new.write_text("whole")
        relval("extract", "model", "gold.jsonl", "-o", "out.jsonl")
    assert not left.exists() and Path("live.txt").read_text() == "whole"
    assert not list(Path().glob(".*"))


def test_an_output_that_was_moved_aside_at_the_kill_comes_back(tmp_path):
    (tmp_path / ".relval-partial-x/earlier/pipeline").mkdir(parents=True)
    sweep(tmp_path)
    assert os.listdir(tmp_path) == ["pipeline"]


def test_piped_output_is_utf8_under_any_code_page(pipeline_folder):
    command = [sys.executable, "-m", "spacy_relval", "extract", pipeline_folder, "-", "-o", "-"]
    env = os.environ | {"PYTHONIOENCODING": "cp1252"}
    done = subprocess.run(command, input="Łódź é 😀".encode(), env=env, capture_output=True)
    assert json.loads(done.stdout.decode())["text"] == "Łódź é 😀"


def test_a_run_that_was_killed_while_making_its_scratch_folder_leaves_nothing(tmp_path):
    (folder := tmp_path / f"{PREFIX}a").mkdir()
    sweep(tmp_path)
    assert folder.exists()
    os.utime(folder, (0, 0))
    sweep(tmp_path)
    assert not folder.exists()
