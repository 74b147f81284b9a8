import shutil

import pytest
import spacy
import toy
from toy import words

from spacy_relval import RelvalError, Triplet, calibrate
from spacy_relval.doc.results import set_proposals
from spacy_relval.doc.votes import PROPOSAL, Option, Vote
from spacy_relval.pipeline.validator.claims import log_odds

SCHEMA = [
    {
        "label": "works_for",
        "template": "{head} works for ${tail}, at $5.",
        "head_types": ["Peop"],
        "tail_types": ["Org"],
    }
]


def with_mentions(nlp, text):
    return nlp.get_pipe("entity_ruler")(nlp.make_doc(text))


def vote(doc, source, none, **options):
    """A classifier's vote on the Doc's two mentions."""
    best = max(none, *options.values(), 0)
    given = tuple(Option(label, False, p, p == best) for label, p in options.items())
    set_proposals(doc, source, [Vote(*doc.ents, source, PROPOSAL, none, given)])


def zero_shot(model, nlp=None, **settings):
    nlp = nlp or toy.with_ruler()
    config = {"schema": SCHEMA, "entailment_model": model, **settings}
    nlp.add_pipe("relation_validator", config=config)
    return nlp


def test_checks_anyones_triplets_with_or_without_types(trained):
    validator = trained.get_pipe("relation_validator")
    for doc in (with_mentions(trained, t := "Acme bought Lumora."), trained.make_doc(t)):
        true = Triplet(doc[0:1], "org:owns", doc[2:3])
        doc._.triplets = [true.reversed(), true, Triplet(doc[0:1], "founded", doc[2:3])]
        assert [t.valid for t in validator(doc)._.triplets] == [False, True, False]
        assert doc._.validated_triplets == [true]
        assert doc._.triplets[0].validity < 0.5 < doc._.triplets[1].validity <= 1


def test_rejects_relabels_and_rescues(trained):
    validator = trained.get_pipe("relation_validator")
    doc = with_mentions(trained, "Ada likes Acme.")
    vote(doc, "model", 0.4, works_for=0.6)
    assert [(t.valid, t.score) for t in validator(doc)._.triplets] == [(False, 0.6)]

    doc = with_mentions(trained, "Ada founded Acme.")
    vote(doc, "model", 0.05, works_for=0.55, founded=0.4)
    for _ in range(2):
        assert [(t.label, t.source, t.valid) for t in validator(doc)._.triplets] == [
            ("works_for", "model", False),
            ("founded", "relation_validator", True),
        ]
    doc._.triplets = []
    assert validator(doc)._.validated_triplets == []

    vote(doc, "model", 0.6, founded=0.4)
    assert words(validator(doc)._.validated_triplets) == [("Ada", "founded", "Acme")]


def test_never_guesses_at_a_label_it_did_not_see(trained):
    doc = with_mentions(trained, "Ada works for Acme.")
    doc._.triplets = [Triplet(doc.ents[0], "sued", doc.ents[1])]
    (triplet,) = trained.get_pipe("relation_validator")(doc)._.triplets
    assert (triplet.valid, triplet.validity) == (False, None)
    assert "not trained on the label 'sued'" in triplet.reason


def test_the_cascade_reads_only_unsure_pairs(trained):
    validator = trained.get_pipe("relation_validator")
    validator.configure(read_below=0.9)
    docs = [with_mentions(trained, "Ada likes Acme.") for _ in range(2)]
    vote(docs[0], "model", 0.01, works_for=0.99)
    vote(docs[1], "model", 0.4, works_for=0.6)
    assert [doc._.triplets[0].valid for doc in validator.pipe(docs)] == [True, False]
    assert validator.pair_counts == {"offered": 2, "read": 1}


def test_picks_among_distinct_answers_however_popular(trained):
    validator = trained.get_pipe("relation_validator")
    validator.configure(decision="pick")
    for text, expected in (("Ada founded Acme.", ["founded"]), ("Ada likes Acme.", [])):
        doc = with_mentions(trained, text)
        vote(doc, "a", 0.1, works_for=0.9)
        vote(doc, "b", 0.1, works_for=0.9)
        vote(doc, "c", 0.1, founded=0.9)
        vote(doc, "d", 1.0)
        assert [t.label for t in validator(doc)._.validated_triplets] == expected
        assert [t.source for t in doc._.triplets] == ["a", "b", "c"]


@pytest.mark.parametrize(("method", "expected"), [("majority", []), ("average", ["founded"])])
def test_voting_over_classifiers(method, expected):
    nlp = toy.with_ruler()
    voter = nlp.add_pipe("relation_voter", config={"method": method})
    doc = with_mentions(nlp, "Ada founded Acme.")
    vote(doc, "a", 0.55, founded=0.45)
    vote(doc, "b", 0.55, founded=0.45)
    vote(doc, "c", 0.0, founded=1.0)
    assert [t.label for t in voter(doc)._.validated_triplets] == expected


def test_voting_over_validators(trained, pipeline_folder):
    nlp = toy.with_ruler()
    nlp.add_pipe("relation_classifier", source=trained)
    for name, threshold in (("a", 0.5), ("b", 0.5), ("c", 1.0)):
        pipe = nlp.add_pipe("relation_validator", name=name, source=spacy.load(pipeline_folder))
        pipe.configure(threshold=threshold)
    assert nlp("Ada founded Acme.")._.validated_triplets == []
    nlp.add_pipe("relation_voter", config={"over": "validators"})
    (triplet,) = nlp("Ada founded Acme.")._.validated_triplets
    assert triplet.validity == pytest.approx(2 / 3)


@pytest.mark.parametrize("settings", [{"hypotheses": "separate"}, {"hypotheses": "none"}])
def test_either_head_learns_alone(encoder, settings):
    nlp = toy.with_ruler()
    nlp.add_pipe("relation_validator", config=toy.settings(encoder, propose=True, **settings))
    patterns = [toy.PATTERNS[0], toy.PATTERNS[5]]
    toy.train(nlp, toy.gold_docs(nlp, 40, patterns=patterns), steps=50)
    assert words(nlp("Ada works for Acme. Ben likes Lumora.")._.validated_triplets) == [
        ("Ada", "works_for", "Acme")
    ]


def test_calibration_and_a_precision_are_saved(trained, tmp_path):
    validator = trained.get_pipe("relation_validator")
    calibrate(trained, toy.gold_docs(trained, 60, seed=2), precision=0.9)
    trained.to_disk(tmp_path)
    loaded = spacy.load(tmp_path).get_pipe("relation_validator")
    assert loaded.threshold == validator.threshold != validator.calibration.threshold
    assert loaded.calibration.weights == validator.calibration.weights
    assert set(loaded.calibration.weights) == {
        "hypothesis+labels+proposer",
        "hypothesis+labels",
        "proposer",
        "untyped_hypothesis+untyped_labels",
    }


def test_zero_shot_works_at_once_and_loads_without_its_source(entailment_model, tmp_path):
    source = shutil.copytree(entailment_model, tmp_path / "source")
    nlp = zero_shot(str(source))
    spacy.blank("en").add_pipe("relation_validator", source=nlp)
    nlp.to_disk(tmp_path / "saved")
    shutil.rmtree(source)
    nlp = spacy.load(tmp_path / "saved")
    assert nlp.get_pipe("relation_validator").schema.to_json()[0]["template"] == [
        SCHEMA[0]["template"]
    ]
    doc = with_mentions(nlp, "Ada works for Acme. Ben likes Lumora.")
    ada, acme, ben, lumora = doc.ents
    doc._.triplets = [
        Triplet(ada, "works_for", acme),
        Triplet(acme, "works_for", ada),
        Triplet(ben, "works_for", lumora),
        Triplet(ada, "notInSchema", acme),
    ]
    assert [t.valid for t in nlp(doc)._.triplets] == [True, False, False, True]
    assert "types" in doc._.triplets[1].reason


def test_zero_shot_proposes_where_types_fit_and_survives_initialize(entailment_model):
    nlp = zero_shot(entailment_model, propose=True)
    with nlp.select_pipes(enable="relation_validator"):
        nlp.initialize()
    doc = nlp("Ada works for Acme in Oslo. Ben likes Lumora.")
    assert words(doc._.validated_triplets) == [("Ada", "works_for", "Acme")]
    other = zero_shot(entailment_model, toy.with_ruler({"Peop": "A", "Org": "B"}), propose=True)
    with pytest.raises(RelvalError, match="got only A, B"):
        other("Ada works for Acme.")


def test_competing_labels_and_their_balance(entailment_model, tmp_path):
    schema = [SCHEMA[0], {**SCHEMA[0], "label": "likes", "template": "{tail} likes {head}"}]
    nlp = zero_shot(entailment_model, schema=schema, propose=True, exclusive="pair")
    validator, text = nlp.get_pipe("relation_validator"), "Ada works for Acme."
    assert len(nlp(text)._.validated_triplets) == 1

    def gap():
        one, other = validator.predict([with_mentions(nlp, text)])[0]
        return log_odds(one.validity) - log_odds(other.validity)

    before = gap()
    validator.balance([with_mentions(nlp, text)])
    assert gap() == pytest.approx(before / 2, abs=1e-6) != 0
    nlp.to_disk(tmp_path)
    assert spacy.load(tmp_path).get_pipe(validator.name).biases == validator.biases


def test_refuses_other_models_by_name(encoder, tmp_path):
    with pytest.raises(RelvalError, match=f"{encoder}' is not an entailment model"):
        zero_shot(encoder, propose=True)("Ada works for Acme.")
    with pytest.raises(RelvalError, match="missing'.*a local folder") as error:
        zero_shot(str(tmp_path / "missing"), propose=True)("Ada works for Acme.")
    assert "\n" not in str(error.value)
