import json

import spacy
import toy

from spacy_relval import Triplet
from spacy_relval.corpus.docs import write_docbins
from spacy_relval.evaluation.errors import REVERSED, UNRELATED, confusion, findings
from spacy_relval.evaluation.runs import evaluate_pipeline


def test_a_missed_mention_counts_only_end_to_end(relval, trained, tmp_path):
    trained.get_pipe("entity_ruler").clear()
    ruler = trained.get_pipe("entity_ruler")
    ruler.add_patterns([{"label": k, "pattern": n} for n, k in toy.TYPES.items() if k != "Loc"])
    trained.to_disk(tmp_path / "model")
    write_docbins({tmp_path / "test.spacy": toy.gold_docs(trained, 10, patterns=toy.PATTERNS[8:9])})
    table = relval(
        "evaluate", tmp_path / "model", tmp_path / "test.spacy", "-o", tmp_path / "m.json"
    )
    metrics = json.loads((tmp_path / "m.json").read_text())
    for stage in ("predicted", "validated"):
        assert metrics["gold_mentions"][stage]["semeval_macro_f1"] == 1
        assert metrics["end_to_end"][stage]["micro"]["r"] == 0.5
    assert metrics["gold_mentions"]["calibration"]["error"] < 0.1
    assert "based_in" in table
    assert (tmp_path / "m.png").read_bytes().startswith(b"\x89PNG")


def test_stock_scores_see_gold_mentions_behind_no_finder(trained):
    trained.remove_pipe("entity_ruler")
    scores = trained.evaluate(toy.examples(trained, toy.gold_docs(trained, 20, seed=4)))
    assert min(scores["rel_f"], scores["val_f"]) > 0.9
    assert scores["val_e2e_f"] is None


def test_errors_and_a_report_in_which_text_stays_text(relval, trained, pipeline_folder, tmp_path):
    bought, works, likes = toy.gold_docs(trained, 3, patterns=[toy.PATTERNS[i] for i in (3, 0, 5)])
    bought._.triplets = [bought._.triplets[0].reversed()]
    works._.triplets = []
    likes._.triplets = [Triplet(likes.ents[0], "<script>\x1b", likes.ents[1])]
    run = evaluate_pipeline(trained, [bought, works, likes])[1]
    assert confusion(run) == {
        ("org:owns", REVERSED): 1,
        (UNRELATED, "works_for"): 1,
        ("<script>\x1b", UNRELATED): 1,
    }
    trained.get_pipe("relation_validator").configure(threshold=1.0)
    changes = findings(evaluate_pipeline(trained, [bought, works])[1])
    assert (len(changes["rejected_wrong"]), changes["errors"]) == (2, [])

    write_docbins({tmp_path / "test.spacy": [bought, works, likes]})
    args = pipeline_folder, tmp_path / "test.spacy", "--report", tmp_path / "r.html"
    table = relval("evaluate", *args)
    assert "<script>" in table and "\x1b" not in table
    page = (tmp_path / "r.html").read_text()
    assert "&lt;script&gt;" in page and "<script>" not in page
    assert '<mark class="head">' in page


def test_only_the_terminal_cuts_a_long_label(relval, trained, pipeline_folder, tmp_path):
    (doc,), label = toy.gold_docs(trained, 1), "long" * 60
    doc._.triplets = [Triplet(doc.ents[0], label, doc.ents[1])]
    write_docbins({tmp_path / "test.spacy": [doc]})
    args = pipeline_folder, tmp_path / "test.spacy", "--report", tmp_path / "r.html"
    assert f"{label[:199]}…" in relval("evaluate", *args)
    assert "…" not in (tmp_path / "r.html").read_text()


def test_inspect_names_each_problem(relval, tmp_path):
    nlp = spacy.blank("en")
    train = toy.gold_docs(nlp, 3)
    conflicting = train[0].copy()
    conflicting._.triplets = []
    train += toy.gold_docs(nlp, 1, patterns=[("{Peop} works. It is {Org}.", [(0, "works_for", 1)])])
    write_docbins({tmp_path / "train.spacy": train})
    write_docbins({tmp_path / "test.spacy": [conflicting]})
    report = relval("inspect", tmp_path)
    assert "train: 1 of 4 (" in report
    assert "no relation or works_for" in report
    assert "train and test: 1" in report
    assert "works_for, founded: fewer than 20 examples" in report
