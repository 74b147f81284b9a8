"""`convert` and `prepare`, and the split that both use."""

import json

import pytest
import spacy
import typer
from hypothesis import given, settings
from hypothesis import strategies as st

from spacy_relval import RelvalError
from spacy_relval.cli.convert import convert
from spacy_relval.cli.prepare import prepare
from spacy_relval.corpus.docs import blank_pipeline, read_docbin
from spacy_relval.corpus.record import Mention, Record, Relation
from spacy_relval.corpus.split import PARTS, part_named, split_off


@pytest.fixture(scope="module")
def nlp():
    return spacy.blank("en")


@pytest.fixture
def run(nlp, monkeypatch, capsys, tmp_path):
    """Run a command in a folder of its own, and return what it printed."""
    monkeypatch.setattr("spacy.blank", lambda lang: nlp)
    monkeypatch.chdir(tmp_path)
    app = typer.Typer()
    app.command()(convert)
    app.command()(prepare)

    def run(line, *more):
        app([*line.split(), *more], standalone_mode=False)
        return capsys.readouterr().out

    return run


@pytest.fixture
def write(tmp_path):
    def write(name, text):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)

    return write


@pytest.fixture
def docs(nlp, tmp_path):
    return lambda name: read_docbin(tmp_path / f"{name}.spacy", nlp.vocab)


def native(count):
    triplet = {"head": "Ada", "label": "P1", "tail": "Bo"}
    rows = ({"text": f"Ada met Bo {i} times.", "triplets": [triplet]} for i in range(count))
    return "".join(json.dumps(row) + "\n" for row in rows)


def semeval(count):
    return "".join(f'{i}\t"<e1>a</e1> <e2>b</e2> {i}"\nR(e1,e2)\n\n' for i in range(count))


def test_convert_counts_renames_and_splits(run, write, docs):
    write("in.jsonl", native(10))
    write("names.json", '{"P1": ["met", "a description"]}')
    printed = run("convert in.jsonl a.spacy --dev b.spacy --dev-share 0.2 --label-names names.json")
    assert "10 records, 10 relations" in printed
    assert "b.spacy: 2 documents, 4 mentions, 2 triplets, 1 label" in printed
    assert [t.label for doc in docs("a") for t in doc._.triplets] == ["met"] * 8


def test_a_broken_record_leaves_the_earlier_output_whole(run, write, docs):
    write("in.jsonl", native(2))
    run("convert in.jsonl out.spacy")
    write("in.jsonl", native(3) + "{")
    with pytest.raises(RelvalError, match="in.jsonl, line 4"):
        run("convert in.jsonl out.spacy")
    assert len(docs("out")) == 2


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("convert in.jsonl in.jsonl", "is also the input"),
        ("convert in.jsonl a.spacy --dev b.spacy --dev-share 10", "between 0 and 1"),
        ("convert in.jsonl a.spacy --dev b.spacy", "too few different texts"),
        ("convert in.jsonl a.spacy --part dev", "no part named 'dev'"),
        ("convert absent.jsonl a.spacy", "no such file"),
        ("convert . a.spacy --format brat", "no .ann file"),
        ("prepare in.csv out", "--format.*semeval, tacred"),
        ("prepare absent out", "none of: semeval, tacred, conll04, starter"),
        ("prepare tacred out", r"train.json is missing.*ldc.upenn.edu.*in assets.tacred"),
        ("prepare in.jsonl out --negative-label x,P1", "no relations to learn from"),
    ],
)
def test_bad_requests(run, write, tmp_path, line, message):
    write("in.jsonl", native(1))
    write("in.csv", "")
    with pytest.raises(RelvalError, match=message):
        run(line)
    assert not list(tmp_path.rglob("*.spacy"))


def test_an_unknown_language():
    with pytest.raises(RelvalError, match="'english'.*xx"):
        blank_pipeline("english")


def test_prepare_a_known_corpus(run, write, docs):
    write("data/semeval/TRAIN_FILE.TXT", semeval(20))
    write("data/semeval/TEST_FILE_FULL.TXT", semeval(3))
    printed = run("prepare semeval out --assets data --format auto --negative-label", "")
    assert [len(docs(f"out/{part}")) for part in PARTS] == [18, 2, 3]
    assert "the published TRAIN_FILE.TXT has 8,000 records" in printed

    for content, fault in (("", "is empty"), (semeval(3)[:-20], "cut off")):
        write("data/semeval/TEST_FILE_FULL.TXT", content)
        with pytest.raises(RelvalError, match=f"{fault}.*project assets.*in data.semeval"):
            run("prepare semeval out --assets data")


@pytest.mark.parametrize(
    ("files", "sizes"),
    [
        ({"all.jsonl": 20}, [16, 2, 2]),
        ({"my_train.jsonl": 5, "valid.jsonl": 4, "test.jsonl": 3, "all.jsonl": 12}, [5, 4, 3]),
        ({"train/a.jsonl": 10, "train/b.jsonl": 10, "test/a.jsonl": 3}, [18, 2, 3]),
        ({"data.jsonl": 10, "test.jsonl": 3}, [9, 1, 3]),
    ],
)
def test_prepare_own_data(run, write, docs, files, sizes):
    for name, count in files.items():
        write(f"assets/mine/{name}", native(count))
    run("prepare mine out")
    assert [len(docs(f"out/{part}")) for part in PARTS] == sizes


def test_part_names():
    names = ["TRAIN_FILE.TXT", "conll04_dev.json", "contest.json", "train_test.json"]
    assert list(map(part_named, names)) == ["train", "dev", None, None]


@settings(max_examples=60, deadline=None, derandomize=True, database=None)
@given(st.lists(st.integers(0, 9)).filter(lambda ns: len(set(ns)) > 1), st.integers(0, 9))
def test_a_split_keeps_every_record_and_the_same_texts_together(numbers, seed):
    relation = Relation(Mention(0, 1), "r", Mention(1, 2))
    records = [Record(str(i), f"t{n}", [], [relation] * (n % 2)) for i, n in enumerate(numbers)]
    rest, taken = split_off(records, 0.3, seed)
    assert rest and taken and len(rest) + len(taken) == len(records)
    assert not {r.text for r in rest} & {r.text for r in taken}
    assert any(r.relations for r in rest) == any(r.relations for r in records)
    assert split_off(records, 0.3, seed) == (rest, taken)
