import os
import re
from pathlib import Path

import pytest
import spacy
from spacy.tokens import Span

from spacy_relval import Triplet
from spacy_relval.gold import set_judged
from spacy_relval.pipeline.metrics import Gold, reliability, score_triplets

NLP = spacy.blank("en")
DATA = Path(os.environ.get("RELVAL_DATA", Path(__file__).parents[3] / "shared" / "data"))
CASES = DATA / "semeval" / "scorer-cases"


def semeval(keys, answers):
    """Scores for SemEval's answer lines, by id."""

    def triplets(doc, answer):
        found = re.fullmatch(r"(.+)\(e(\d),e(\d)\)", answer)
        ends = {"1": doc[0:1], "2": doc[1:2]}
        return [Triplet(ends[found[2]], found[1], ends[found[3]])] if found else []

    documents = []
    for id, key in keys.items():
        doc = NLP("one two")
        doc._.triplets = triplets(doc, key)
        documents.append((Gold(doc), triplets(doc, answers.get(id, ""))))
    return score_triplets(documents)


def test_direction_counts_and_no_relation_does_not():
    keys = dict(enumerate(["A(e1,e2)", "A(e2,e1)", "B(e1,e2)", "Other", "Other", "B(e1,e2)"]))
    answers = dict(enumerate(["A(e1,e2)", "A(e1,e2)", "B(e1,e2)", "A(e1,e2)", "Other"]))
    scores = semeval(keys, answers)
    assert scores["macro"]["f"] == pytest.approx((2 / 5 + 2 / 3) / 2)
    assert scores["micro"] == {
        "p": 0.5,
        "r": 0.5,
        "f": 0.5,
        "correct": 2,
        "predicted": 4,
        "gold": 4,
    }


@pytest.mark.skipif(not CASES.exists(), reason="needs the official scorer's sample files")
@pytest.mark.parametrize("case", [1, 2])
def test_equals_the_official_scorer(case):
    keys, answers = (
        dict(line.split() for line in (CASES / f"{name}{case}.txt").read_text().splitlines())
        for name in ("answer_key", "proposed_answer")
    )
    official = re.findall(r"F1 = ([\d.]+)% >>>", (CASES / f"result_scores{case}.txt").read_text())
    assert f"{100 * semeval(keys, answers)['macro']['f']:.2f}" == official[0]


def test_unjudged_pairs_symmetric_labels_and_strict_types():
    doc = NLP("a b c")
    a, b, c = (Span(doc, i, i + 1, "X") for i in range(3))
    doc._.triplets = [Triplet(a, "r", b)]
    set_judged(doc, [])

    def counts(triplets, symmetric=(), strict=False):
        micro = score_triplets([(Gold(doc, symmetric), triplets)], strict)["micro"]
        return micro["correct"], micro["predicted"]

    assert counts([Triplet(a, "r", c), Triplet(b, "r", a)]) == (0, 0)
    assert counts([Triplet(b, "r", a), Triplet(a, "r", b)], symmetric={"r"}) == (1, 1)
    assert counts([Triplet(Span(doc, 0, 1, "Y"), "r", b)], strict=True) == (0, 1)


def test_calibration_error_in_bins_of_equal_count():
    outcomes = [(0.1, False), (0.3, True), (0.9, True), (0.9, True)]
    assert reliability(outcomes, bins=2)["error"] == pytest.approx((0.3 + 0.1) / 2)
    assert reliability([])["error"] is None
