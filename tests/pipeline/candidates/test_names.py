"""Labels and mention types as people spell them."""

import pytest
import spacy
import toy
from spacy.tokens import Span
from toy import words

from spacy_relval import RelvalError, Triplet
from spacy_relval.errors import BadDocumentError
from spacy_relval.schema.labels import load_schema
from spacy_relval.schema.names import match_label, match_type

SPACY = {"Peop": "PERSON", "Org": "ORG", "Loc": "GPE"}
TEXT = "Ada works for Acme in Oslo."


@pytest.mark.parametrize("name", ["works_for", "worksFor", "WORKS FOR ", "Works-For"])
def test_a_label_in_any_spelling(name):
    schema = load_schema([{"Label": "works_for", "Template": "{tail} pays {head}"}])
    assert schema[name].sentences("A", "B") == ["B pays A"]


def test_what_folds_alike_is_told_apart_or_not_guessed():
    known = ["PartOf", "part_of", "C+", "C-"]
    assert [match_label(n, known) for n in ("part_of", "PART OF", "c+", "c")] == [
        "part_of",
        None,
        "C+",
        None,
    ]


@pytest.mark.parametrize(
    ("found", "known", "match"),
    [
        ("PERSON", ["PER"], "PER"),
        ("Organisation", ["ORG", "Peop"], "ORG"),
        ("Color", ["COLOR"], "COLOR"),
        ("GPE", ["Location"], "Location"),
        ("GPE", ["Loc", "gpe"], "gpe"),
        ("GPE", ["LOC"], None),
        ("DATE", ["PER"], None),
    ],
)
def test_types(found, known, match):
    assert match_type(found, known) == match


def test_types_with_commas_between(tmp_path):
    (tmp_path / "a.yaml").write_text(
        "- label: a\n  head_types: PERSON, ORG\n  tail_types: WORK OF ART"
    )
    (spec,) = load_schema(tmp_path / "a.yaml")
    assert (spec.head_types, spec.tail_types) == (("PERSON", "ORG"), ("WORK OF ART",))


def test_a_trained_component_knows_the_usual_spellings(trained):
    app = toy.with_ruler(SPACY)
    for name in trained.pipe_names[1:]:
        app.add_pipe(name, source=trained)
    assert words(app(TEXT)._.validated_triplets) == words(trained(TEXT)._.validated_triplets) != []
    doc = trained.make_doc("Ada founded Acme.")
    doc._.triplets = [Triplet(doc[:1], label, doc[2:3]) for label in ("Founded", "founded")]
    assert [t.valid for t in trained.get_pipe("relation_validator")(doc)._.triplets] == [True, True]


def zero_shot(model, *specs):
    nlp = toy.with_ruler(SPACY)
    config = {"schema": list(specs), "entailment_model": model, "propose": True}
    nlp.add_pipe("relation_validator", config=config)
    return nlp


def test_a_schema_in_other_spellings_applies(entailment_model):
    nlp = zero_shot(entailment_model, {"label": "a", "head_types": "PER", "tail_types": "Org"})
    assert words(nlp(TEXT)._.validated_triplets) == [("Ada", "a", "Acme")]


def test_a_label_that_can_never_apply_stops_the_run(entailment_model):
    nlp = zero_shot(
        entailment_model,
        {"label": "any"},
        {"label": "a", "head_types": "PER", "tail_types": "Firm"},
    )
    with pytest.raises(RelvalError, match=r"never find a \(PER to Firm\).*DATE, GPE, ORG, PERSON"):
        nlp(TEXT)


def test_every_doc_is_checked_alike(trained):
    def run(*types):
        doc = trained.make_doc("Ada founded Acme.")
        doc.ents = [Span(doc, i, i + 1, kind) for i, kind in zip((0, 2), types, strict=True)]
        return trained.get_pipe("relation_classifier")(doc)._.triplets

    for _ in range(2):
        with pytest.raises(BadDocumentError, match="got only Firm, Who"):
            run("Who", "Firm")
        assert run("MONEY", "TIME") == []
        assert words(run("person", "ORG")) == [("Ada", "founded", "Acme")]


def test_training_reads_a_schema_in_other_spellings(encoder):
    def initialized(head_types):
        nlp = spacy.blank("en")
        schema = [{"label": "WorksFor", "template": "{head} {tail}", "head_types": head_types}]
        pipe = nlp.add_pipe("relation_classifier", config={"encoder": encoder, "schema": schema})
        nlp.initialize(lambda: toy.examples(nlp, toy.gold_docs(nlp, 10)))
        return pipe

    pipe = initialized("PERSON")
    assert pipe.labels == ("works_for", "based_in", "founded", "org:owns")
    assert (pipe.schema["works_for"].head_types, pipe.schema["works_for"].templates) == (
        ("Peop",),
        ("{head} {tail}",),
    )
    with pytest.raises(RelvalError, match="can never apply"):
        initialized("Worker")
