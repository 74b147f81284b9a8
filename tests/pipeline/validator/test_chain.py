"""A check can only make a result safer."""

import pytest
import spacy
import toy
from test_validator import vote, with_mentions
from toy import words

from spacy_relval import Triplet, calibrate, validate
from spacy_relval.doc.results import set_proposals
from spacy_relval.doc.votes import PROPOSAL, Option, Vote
from spacy_relval.pipeline.validator.calibration import Calibration
from spacy_relval.pipeline.validator.claims import log_odds

WORKS = [{"label": "works_for", "head_types": ["Peop"], "tail_types": ["Org"]}]


@pytest.fixture
def chain(entailment_model):
    def make(*settings, schema=WORKS):
        nlp = toy.with_ruler()
        for name, own in zip("abc", settings, strict=False):
            config = {"schema": schema, "entailment_model": entailment_model, **own}
            nlp.add_pipe("relation_validator", name, config=config)
        return nlp

    return make


def verdicts(doc):
    return [(t.source, t.valid, t.reason) for t in doc._.triplets]


def test_a_sure_classifier_does_not_overrule_a_zero_shot_validator(chain):
    nlp = chain({})
    sure, bare = (with_mentions(nlp, "Ada never saw Acme.") for _ in range(2))
    vote(sure, "model", 0.0, works_for=1.0)
    bare._.triplets = [Triplet(bare.ents[0], "works_for", bare.ents[1])]
    (one,), (other,) = (nlp(doc)._.triplets for doc in (sure, bare))
    assert not one.valid and one.validity == pytest.approx(other.validity)


@pytest.mark.parametrize(
    ("signal", "is_fitted", "own", "capped"),
    [
        ("entailment", False, 0.3, True),
        ("entailment", True, 0.3, True),
        ("labels", False, 0.3, True),
        ("labels", True, 0.01, True),
        ("labels", True, 0.3, False),
    ],
)
def test_when_the_proposer_may_raise_a_validity(signal, is_fitted, own, capped):
    calibration = Calibration({f"{signal}+proposer": [1, 1, 0]} if is_fitted else {})
    validity = calibration.validity({signal: log_odds(own), "proposer": log_odds(0.999)})
    assert validity == pytest.approx(own) if capped else validity > 0.99


@pytest.mark.parametrize(("first", "second"), [(1.0, 0.5), (0.5, 1.0), (0.5, 0.5)])
def test_all_must_agree_on_what_the_first_proposes(chain, first, second):
    nlp = chain({"propose": True, "threshold": first}, {"threshold": second})
    doc = nlp("Ada works for Acme.")
    expected = [("a", first == second, "a rejected it" if first == 1 else None)]
    assert verdicts(doc) == expected == verdicts(nlp(doc))
    assert len(doc._.validated_triplets) == (first == second)


def test_a_later_validator_adds_nothing(chain, trained):
    doc = chain({}, {"propose": True})("Ada works for Acme.")
    assert verdicts(doc) == [("b", False, "a ran before it was proposed")]

    nlp = chain({})
    nlp.add_pipe("relation_validator", source=trained)
    doc = with_mentions(nlp, "Ada founded Acme.")
    vote(doc, "model", 0.6, founded=0.4)
    assert nlp(doc)._.triplets == []


def test_a_rejection_outlasts_an_assignment_and_a_file(chain, entailment_model):
    nlp = chain({"propose": True, "threshold": 1.0}, {})
    doc = nlp("Ada works for Acme.", disable=["b"])
    doc._.triplets = list(doc._.triplets)
    assert verdicts(nlp.get_pipe("b")(doc)) == [("a", False, "a rejected it")]

    copy = with_mentions(nlp, doc.text)
    copy._.triplets = [Triplet(*[copy.ents[0], "works_for", copy.ents[1]], valid=False)]
    for _ in range(2):
        assert verdicts(nlp.get_pipe("b")(copy)) == [(None, False, "an earlier check rejected it")]

    (row,) = validate([{"text": doc.text, "triplets": doc._.triplets_json}], model=entailment_model)
    assert [(t["valid"], t["reason"]) for t in row["triplets"]] == [
        (False, "an earlier check rejected it")
    ]


def test_a_validator_does_not_revive_what_a_vote_rejected(chain):
    nlp = chain({})
    nlp.add_pipe("relation_voter", before="a")
    doc = with_mentions(nlp, "Ada works for Acme.")
    for source, none in (("x", 0.9), ("y", 0.9), ("z", 0.1)):
        vote(doc, source, none, works_for=1 - none)
    assert verdicts(nlp(doc)) == [("z", False, "relation_voter rejected it")]


def test_the_voter_takes_independent_verdicts_and_states_a_symmetric_one_once(chain):
    schema = [{"label": "knows", "symmetric": True}]
    nlp = chain({"threshold": 1.0}, {}, {}, schema=schema)
    nlp.add_pipe("relation_voter", config={"over": "validators"})
    doc = with_mentions(nlp, "Ada works for Ben.")
    one = Triplet(doc.ents[0], "knows", doc.ents[1])
    doc._.triplets = [one.reversed(), one]
    assert [t.validity for t in nlp(doc)._.triplets] == pytest.approx([2 / 3] * 2)
    assert words(doc._.validated_triplets) == [("Ben", "knows", "Ada")]


def test_votes_for_either_direction_of_a_symmetric_label_add_up():
    nlp = toy.with_ruler()
    nlp.add_pipe("relation_voter")
    doc = with_mentions(nlp, "Ada likes Ben.")
    options = {
        "x": [Option("knows", False, 0.6, True, True)],
        "y": [Option("knows", True, 0.6, True)],
    }
    for source, given in (options | {"z": []}).items():
        set_proposals(doc, source, [Vote(*doc.ents, source, PROPOSAL, 0.4 if given else 1, given)])
    assert words(nlp(doc)._.validated_triplets) == [("Ada", "knows", "Ben")]


def test_a_precision_keeps_to_the_lowest_threshold(pipeline_folder):
    nlp = spacy.load(pipeline_folder, config={"components.relation_validator.min_threshold": 0.8})
    validator = nlp.get_pipe("relation_validator")
    validator.calibration.outcomes = [(i / 100, True) for i in range(99, 0, -1)]
    validator.configure(precision=0.9)
    assert validator.threshold == 0.8


def test_reading_nothing_still_reads_what_has_no_score(trained):
    trained.get_pipe("relation_validator").configure(read_below=0)
    calibrate(trained, toy.gold_docs(trained, 30))
    rows = [
        {"text": text, "triplets": [{"head": "Ada", "label": "founded", "tail": "Acme"}]}
        for text in ("Ada founded Acme.", "Ada likes Acme.")
    ]
    assert [row["triplets"][0]["valid"] for row in validate(rows, model=trained)] == [True, False]
