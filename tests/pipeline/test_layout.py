"""The components on text as people write it."""

import pytest
import spacy
import toy
from spacy.tokens import Span
from toy import words

from spacy_relval import validate


def scores(doc):
    (triplet,) = doc._.triplets
    return [triplet.score, triplet.validity]


@pytest.mark.parametrize(
    "text",
    ["Ada works\r\nfor  Acme.", "- **Ada** _works_ for `Acme`.", "Ada wo\u00ad\nrks for Acme."],
)
def test_the_networks_read_the_plain_text(trained, text):
    trained.get_pipe("relation_classifier").configure(max_distance=4)
    assert scores(trained(text)) == pytest.approx(scores(trained("Ada works for Acme.")), abs=1e-6)


@pytest.mark.parametrize(
    "text", ["Ada works\n\nfor Acme", "# Ada works\nfor Acme", "- Ada works\n- for Acme"]
)
def test_no_triplet_joins_two_blocks(trained, text):
    assert trained(text)._.triplets == []
    trained.add_pipe("relation_sentencizer", first=True)
    doc = trained(text)
    assert doc._.triplets == [] and len(list(doc.sents)) == 2


def test_a_docs_own_boundaries_win(trained):
    trained.add_pipe("relation_sentencizer", first=True)
    doc = trained.make_doc("It rained. Ada works for Acme.")
    for token in doc:
        token.is_sent_start = token.i == 0
    assert [t.evidence.text for t in trained(doc)._.triplets] == [doc.text]


def test_a_mention_loses_the_line_ends_at_its_edges(trained):
    doc = trained.make_doc("Ada\nworks for\nAcme.")
    doc.ents = [Span(doc, 0, 2, "Peop"), Span(doc, 4, 6, "Org")]
    assert words(trained.get_pipe("relation_classifier")(doc)._.triplets) == [
        ("Ada", "works_for", "Acme")
    ]


@pytest.mark.parametrize(
    ("before", "read", "after"),
    [
        (
            "It rained. ",
            "We doubt the claim by Lund et al. that Ada works for Acme.",
            " It rained.",
        ),
        (
            "It rained. ",
            "These are false:\n\n- Ben likes it\n- Ada works for Acme",
            "\n- It rained",
        ),
        ("Staff\n\n", "| Who | Where |\n|--|--|\n| Ada | Acme |", "\n| Ben | Lumora |"),
        ("Notes:\n- It rained\n\n", "Ada works for Acme.", ""),
        ("# A\nIt is.\n", "# Lumora\n- Ada\n# Acme\n- Ben", "\n# B\nIt is."),
    ],
)
def test_the_validator_reads_what_frames_a_claim(entailment_model, before, read, after):
    text = before + read + after
    row = {"text": text, "triplets": [{"head": "Ada", "label": "a", "tail": "Acme"}]}
    evidence = validate([row], model=entailment_model)[0]["triplets"][0]["evidence"]
    assert text[evidence["start"] : evidence["end"]] == read


def test_ner_reads_the_plain_text(tmp_path):
    nlp = spacy.blank("en")
    nlp.add_pipe("relation_ner", "ner")
    toy.train(nlp, toy.gold_docs(nlp, 100), steps=30).to_disk(tmp_path)
    nlp = spacy.load(tmp_path)
    text = "# It\n\n- **Ada** works\nfor Nor-\nvane in `Oslo`.\n"
    doc = nlp.make_doc(text)
    doc.set_ents([Span(doc, 1, 2, "Mine")], default="unmodified")
    expected = [("It", "Mine"), ("Ada", "Peop"), ("Nor-\nvane", "Org"), ("Oslo", "Loc")]
    assert [(ent.text, ent.label_) for ent in nlp(doc).ents] == expected
    docs = nlp.pipe(["", "\n", "Ada  founded Acme.", "Ben founded Acme."], n_process=2)
    assert [[ent.text for ent in doc.ents] for doc in docs] == [
        [],
        [],
        ["Ada", "Acme"],
        ["Ben", "Acme"],
    ]
