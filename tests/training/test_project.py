import json
from pathlib import Path

import pytest
import spacy
import srsly
import toy
import transformers
from packaging.version import Version
from spacy.cli.debug_config import debug_config
from weasel.util import load_project_config

from spacy_relval.corpus.docs import write_docbins
from spacy_relval.gold import set_judged
from spacy_relval.training.presets import load_preset
from spacy_relval.training.schedule import encoder_key, fit_learn_rate


def test_from_annotations_to_wheels_that_load_offline(project, from_wheels, tmp_path):
    encoder = toy.save_encoder(tmp_path / "encoder", layers=1)
    corpus = tmp_path / "our'notes.jsonl"
    srsly.write_jsonl(corpus, toy.rows(400, patterns=toy.PATTERNS[:7]))
    variables = {"corpus": str(corpus), "encoder": encoder, "max_steps": 60}
    project("all", **variables)
    metrics = srsly.read_json("metrics/our_notes.json")
    assert metrics["end_to_end"]["validated"]["micro"]["f"] > 0.8
    assert project.ran.count("spacy train") == 2
    project("all", **variables)
    assert project.ran == []
    project("fast", **variables, max_loss=5)

    (first,) = Path("packages").glob("en_relval_our_notes-*")
    project("all", **variables, precision=0.8)
    assert [command.split()[1] for command in project.ran] == ["assemble", "evaluate", "package"]
    (second,) = Path("packages").glob("en_relval_our_notes-*")
    assert Version(second.name.split("-")[1]) > Version(first.name.split("-")[1])

    printed = from_wheels(
        "import spacy, sys\n"
        "for name in ('en_relval_our_notes', 'en_relval_our_notes_int8'):\n"
        "    doc = spacy.load(name)('**Ada** works\\nfor Acme.')\n"
        "    print([t.label for t in doc._.validated_triplets])\n"
        "print(sys.modules['spacy_relval'].__file__)"
    )
    assert printed.startswith("['works_for']\n" * 2 + str(tmp_path / "site"))
    assert (tmp_path / "site/spacy_relval/project/assets/starter/train.jsonl").exists()


def test_a_base_size_encoder_gets_its_own_rate_unless_one_is_written_in(relval, tmp_path):
    relval("init", tmp_path)
    transformers.BertConfig(hidden_size=768).save_pretrained(tmp_path / "base")
    transformers.BertConfig(hidden_size=384).save_pretrained(tmp_path / "small")
    rate = "training.optimizer.learn_rate.initial_rate"
    for name in ("relation_classifier", "relation_validator", "ner"):
        path = tmp_path / "configs" / f"{name.removeprefix('relation_')}.cfg"
        for size, written, fitted in (
            ("base", {}, {rate: 5e-5}),
            ("small", {}, {}),
            ("base", {rate: 1e-4}, {}),
        ):
            config = spacy.util.load_config(
                path, {encoder_key(name): str(tmp_path / size), **written}
            )
            assert fit_learn_rate(name, config, None) == fitted


@pytest.mark.parametrize("both_directions", [True, False])
def test_the_papers_experiment(project, encoder, tmp_path, both_directions):
    nlp = spacy.blank("en")
    for seed, part in enumerate(("train", "dev", "test")):
        docs = toy.gold_docs(nlp, 21, seed, toy.PATTERNS[:7])
        for doc in docs:
            pairs = [(t.head, t.tail) for t in doc._.triplets] or [doc.ents]
            set_judged(doc, pairs + [pair[::-1] for pair in pairs] * both_directions)
        write_docbins({tmp_path / "my project/corpus/toy" / f"{part}.spacy": docs})
    options = {"runs": 3, "validators": 2, "epochs": 2, "learn_rate": 0.0003}
    tables = project("paper-experiment", corpus="toy", encoder=encoder, **options)
    results = srsly.read_json("metrics/toy-paper.json")
    assert results["score"] == ("macro-F1" if both_directions else "micro-F1")
    assert [len(results[key]["runs"]) for key in ("classifiers", "validators")] == [3, 2]
    assert len(results["by_epoch"]) == 2
    assert sum(sum(row.values()) for row in results["by_candidates"].values()) == 21
    assert "probabilities averaged" in tables


def test_no_ner_where_mentions_are_not_all_marked(project, encoder, tmp_path):
    rows = [{"text": row["text"], "triplets": row["triplets"]} for row in toy.rows(50)]
    srsly.write_jsonl(tmp_path / "pairs.jsonl", rows)
    variables = {"corpus": str(tmp_path / "pairs.jsonl"), "encoder": encoder, "max_steps": 10}
    printed = "".join(project(step, **variables) for step in ("convert", "train", "assemble"))
    assert "no ner is trained" in printed
    assert "ner" not in spacy.load("training/pairs/pipeline").pipe_names

    validator = Path("configs/validator.cfg")
    validator.write_text(validator.read_text().replace("dropout = 0.1", "dropout = 0.2"))
    project("train", **variables)
    assert project.ran.count("spacy train") == 1
    srsly.write_jsonl(tmp_path / "pairs.jsonl", rows[1:])
    project("convert", **variables)
    assert project.ran == ["spacy_relval prepare"]


def test_the_shipped_configs_are_valid(relval, tmp_path):
    relval("init", tmp_path)
    files = [file for file in tmp_path.glob("configs/**/*.cfg") if file.stem != "shared"]
    assert len(files) == 9
    for file in files:
        if file.parent.name != "configs":
            load_preset(tmp_path / "configs", file.parent.name, file.stem).to_disk(
                file := tmp_path / "a.cfg"
            )
        debug_config(file, overrides={"paths.train": "x", "paths.dev": "x"})
    assert json.dumps(load_project_config(tmp_path)).count("${") == 0


def test_a_fitted_config_keeps_a_dollar_and_a_bad_one_is_named(relval, encoder, tmp_path):
    relval("init", tmp_path)
    for part in ("train", "dev"):
        write_docbins({tmp_path / f"a$b/{part}.spacy": toy.gold_docs(spacy.blank("en"), 10)})
    command = "train", tmp_path / "a$b", tmp_path / "out", "--configs", tmp_path / "configs"
    command += "--only-configs", "--only", "classifier", "--encoder", encoder
    relval(*command)
    config = spacy.util.load_config(tmp_path / "out/classifier.cfg").interpolate()
    assert config["corpora"]["train"]["path"] == str(tmp_path / "a$b/train.spacy")
    assert "no such schema file" in relval(*command, "--schema", "none.json", fails=True)
    for line in ('suggester = {"@misc": "absent.v1"}', "absent = 1"):
        (tmp_path / "configs/thesis/classifier.cfg").write_text(
            f"[components]\n[components.relation_classifier]\n{line}"
        )
        error = relval(*command, "--preset", "thesis", fails=True)
        assert "absent" in error and "\n" not in error


def test_init_overwrites_nothing(relval, tmp_path):
    (tmp_path / "project.yml").write_text("mine")
    assert "exists already" in relval("init", tmp_path, fails=True)
    assert [path.name for path in tmp_path.iterdir()] == ["project.yml"]
