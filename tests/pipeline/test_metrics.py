import re

import pytest
import spacy
from spacy.tokens import Span

from spacy_relval import Triplet
from spacy_relval.gold import set_judged
from spacy_relval.pipeline.metrics import Gold, reliability, score_triplets

NLP = spacy.blank("en")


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


# What SemEval-2010 Task 8's official scorer reports on its two sample cases (Hendrickx et al.,
# CC BY 3.0). For each relation: right answers, answers in any other place, reversed answers and
# gold triplets; then its micro and macro F1.
OFFICIAL = [
    (
        "2 0 1 6, 1 0 1 5, 1 0 0 1, 2 0 0 3, 1 0 0 2, 2 1 0 4, 3 1 0 5, 3 0 1 5, 1 0 0 2",
        59.26,
        64.09,
    ),
    (
        "76 864 54 1003, 70 799 64 941, 23 503 12 540, 86 758 0 845, 44 644 19 716, 18 473 12 504, "
        "50 624 14 690, 37 572 25 634, 34 643 34 717",
        6.67,
        6.35,
    ),
]


@pytest.mark.parametrize(("counts", "micro", "macro"), OFFICIAL, ids=["small", "large"])
def test_equals_the_official_scorer(counts, micro, macro):
    lines = []
    for label, row in enumerate(counts.split(",")):
        right, misplaced, turned, gold = map(int, row.split())
        way, back = f"{label}(e1,e2)", f"{label}(e2,e1)"
        lines += [(way, way)] * right + [("Other", way)] * misplaced + [(way, back)] * turned
        lines += [(way, "Other")] * (gold - right - turned)
    scores = semeval(*(dict(enumerate(column)) for column in zip(*lines, strict=True)))
    assert [round(100 * scores[key]["f"], 2) for key in ("micro", "macro")] == [micro, macro]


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
