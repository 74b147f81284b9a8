import pickle

import pytest
import spacy
import toy
from spacy.tokens import Span
from toy import words

from spacy_relval import RelvalError, Triplet
from spacy_relval.gold import set_judged

TEXT = "Ada works for Acme in Oslo."
FACTS = [("Acme", "based_in", "Oslo"), ("Ada", "works_for", "Acme")]


def classifier(encoder, **settings):
    nlp = toy.with_ruler()
    nlp.add_pipe("relation_classifier", config=toy.settings(encoder, **settings))
    return nlp


def dump(doc):
    return [t.to_json() for t in doc._.triplets], [t.to_json() for t in doc._.validated_triplets]


@spacy.registry.misc("test.first_two.v1")
def first_two():
    return lambda doc: doc.ents[:2]


def test_reads_raw_text_in_both_directions(trained):
    assert words(trained(TEXT)._.triplets) == FACTS
    assert words(trained("Acme was sold to Lumora.")._.triplets) == [("Lumora", "org:owns", "Acme")]
    assert trained("Ada likes Acme.")._.triplets == []


@pytest.mark.parametrize(
    "settings",
    [
        {"reading": "pair", "markers": "plain", "pooling": "cls"},
        {"reading": "ordered_pair", "pooling": "entity_start"},
        {"frozen_layers": 1},
    ],
)
def test_other_architectures_learn(encoder, settings):
    nlp = classifier(encoder, **settings)
    toy.train(nlp, toy.gold_docs(nlp, 100))
    scores = nlp.evaluate(toy.examples(nlp, toy.gold_docs(nlp, 40, seed=1)))
    assert scores["rel_f"] > 0.9
    assert scores["rel_e2e_f"] == scores["rel_f"]


@pytest.mark.parametrize(
    ("relations", "exclusive"),
    [
        ([(0, "a", 1)], "pair"),
        ([(0, "a", 1), (1, "a", 0)], "pair"),
        ([(0, "a", 1), (1, "b", 0)], "direction"),
        ([(0, "a", 1), (0, "b", 1)], "none"),
    ],
)
def test_gives_a_pair_as_many_triplets_as_the_corpus_does(encoder, relations, exclusive):
    nlp = classifier(encoder)
    patterns = [("{Peop} likes {Peop}.", relations), ("{Peop} never saw {Peop}.", [])]
    docs = toy.gold_docs(nlp, 40, patterns=patterns)
    toy.train(nlp, docs, steps=50)
    assert nlp.get_pipe("relation_classifier").inventory.exclusive == exclusive
    for gold in docs[:2]:
        assert set(nlp(gold.text)._.triplets) == set(gold._.triplets)


def test_pairs_that_nobody_judged_are_not_negatives(encoder):
    nlp = classifier(encoder)
    docs = toy.gold_docs(nlp, 40, patterns=[("{Peop} works for {Org}.", [(0, "works_for", 1)])])
    for doc in docs[5:]:
        doc._.triplets = []
        set_judged(doc, [])
    toy.train(nlp, docs, steps=30)
    assert len(nlp("Ada works for Acme.")._.triplets) == 1


def test_nested_mentions_from_a_span_group(encoder):
    nlp = classifier(encoder, mentions="sc")

    def marked():
        doc = nlp.make_doc("Ada likes Oslo Acme.")
        doc.spans["sc"] = [Span(doc, 0, 1, "Peop"), Span(doc, 2, 4, "Org"), Span(doc, 2, 3, "Loc")]
        return doc

    gold = marked()
    gold._.triplets = [Triplet(gold.spans["sc"][1], "based_in", gold.spans["sc"][2])]
    toy.train(nlp, [gold], steps=20)
    assert words(nlp(marked())._.triplets) == [("Oslo Acme", "based_in", "Oslo")]


def test_neighbouring_sentences(encoder):
    patterns = [
        ("{Peop} works. It is {Org}.", [(0, "works_for", 1)]),
        ("{Peop} founded {Org}.", [(0, "founded", 1)]),
    ]
    narrow, wide = classifier(encoder), classifier(encoder, sentence_window=1)
    with pytest.warns(UserWarning, match="no candidate reaches 10 of 20 gold triplets"):
        toy.train(narrow, toy.gold_docs(narrow, 20, patterns=patterns), steps=1)
    toy.train(wide, toy.gold_docs(wide, 20, patterns=patterns), steps=40)
    assert narrow("Ada works. It is Acme.")._.triplets == []
    assert words(wide("Ada works. It is Acme.")._.triplets) == [("Ada", "works_for", "Acme")]


def test_texts_without_pairs(trained):
    texts = ["", " \n", "It rained.", "Ada rained.", "Monday and Friday", "Oslo likes Lyon."]
    assert [dump(doc) for doc in trained.pipe(texts)] == [([], [])] * len(texts)


def test_offsets_after_awkward_characters_and_a_repeated_name(trained):
    text = "[SEP] $ # 😀\u200b it rained.\n\nAda likes Acme. Ada works for Acme."
    (triplet,) = trained(text)._.validated_triplets
    assert (triplet.head.start_char, triplet.tail.start_char) == (text.rindex("Ada"), len(text) - 5)
    assert triplet.evidence.text == "Ada works for Acme."


def test_a_long_text_without_boundaries_is_read_to_its_end(trained):
    pipe = trained.get_pipe("relation_classifier")
    pipe.configure(threshold=0.0, max_distance=2)
    doc = pipe(
        trained.get_pipe("entity_ruler")(trained.make_doc("Ada works for Acme it is the " * 200))
    )
    assert len(doc._.triplets) == 200


def test_a_pair_longer_than_the_encoder_is_reported(trained):
    with pytest.warns(UserWarning, match="can't read 1 pairs"):
        assert trained(f"Ada {'zzzzzzzzzz ' * 20}Acme")._.triplets == []


def test_scores_do_not_depend_on_the_batch(trained):
    alone = trained(TEXT)._.triplets
    batched = list(trained.pipe([TEXT, "Ben likes Lumora and it rained in Lyon on Monday."]))[0]
    for one, other in zip(alone, batched._.triplets, strict=True):
        assert (one.score, one.validity) == pytest.approx((other.score, other.validity), abs=1e-4)


def test_running_any_component_again_changes_nothing(trained):
    doc = trained(f"{TEXT} Ben likes Lumora.")
    before = dump(doc), dict(doc.user_data)
    for name in ("relation_classifier", "relation_validator", "relation_validator"):
        trained.get_pipe(name)(doc)
        assert (dump(doc), doc.user_data) == before


@pytest.mark.parametrize("name", ["relation_classifier", "relation_validator"])
def test_untrained_says_what_to_do(encoder, name):
    nlp = spacy.blank("en")
    nlp.add_pipe(name, config={"encoder": encoder})
    with pytest.raises(RelvalError, match="is not trained. Train it"):
        nlp("")
    with pytest.raises(RelvalError, match="no gold triplets"):
        nlp.initialize()
    nlp.initialize(lambda: toy.examples(nlp, toy.gold_docs(nlp, 10)))
    with pytest.raises(RelvalError, match="is not trained"):
        nlp(TEXT)


def test_unknown_types_are_an_error_until_they_are_mapped(trained, tmp_path):
    assert trained(TEXT)._.triplets
    app = toy.with_ruler({"Peop": "PERSON", "Org": "COMPANY", "Loc": "GPE"})
    pipe = app.add_pipe("relation_classifier", source=trained)
    with pytest.raises(RelvalError, match="Org, Peop, but got only COMPANY, GPE, PERSON.*type_map"):
        app(TEXT)
    with pytest.raises(RelvalError, match="type_map names 'Being'"):
        pipe.configure(type_map={"PERSON": "Being"})
    pipe.configure(type_map={"PERSON": "Peop", "COMPANY": "Org", "GPE": "Loc"})
    app.to_disk(tmp_path)
    doc = spacy.load(tmp_path)(TEXT)
    assert words(doc._.triplets) == FACTS
    assert doc._.triplets[0].head.label_ == "PERSON"


def test_stray_types_in_a_sourced_component_are_no_error(trained):
    app = toy.with_ruler()
    app.add_pipe("relation_classifier", source=trained)
    assert app("Monday and Friday")._.triplets == []


def test_a_sourced_component_learns_from_the_docs_what_the_finder_can_give(trained):
    nlp = toy.with_ruler({"Loc": "FRUIT"})
    pipe = nlp.add_pipe("relation_classifier", source=trained)
    with pytest.raises(RelvalError, match="got only FRUIT, Peop"):
        nlp("Ada likes Oslo.")
    assert nlp("Ada founded Acme.")._.triplets and nlp("Ada likes Oslo.")._.triplets == []
    pipe.configure(type_map={"FRUIT": None})
    assert nlp("Ada likes Oslo.")._.triplets == []


def test_configured_settings_are_saved_and_can_be_overridden(trained, tmp_path):
    pipe = trained.get_pipe("relation_classifier")
    pipe.configure(mentions={"@misc": "test.first_two.v1"}, threshold=0.25)
    trained.to_disk(tmp_path)
    assert words(spacy.load(tmp_path)(TEXT)._.triplets) == FACTS[1:]
    strict = spacy.load(tmp_path, config={"components.relation_classifier.threshold": 1.0})
    assert {t.source for t in strict(TEXT)._.triplets} == {"relation_validator"}
    with pytest.raises(RelvalError, match="'encoder' can't be configured"):
        pipe.configure(encoder="other")


@pytest.mark.parametrize(
    "settings", [{"threshold": 5.0}, {"reading": "fast"}, {"pooling": "cls"}, {"window": 0}]
)
def test_bad_settings_are_named(settings):
    with pytest.raises(ValueError, match=next(iter(settings))):
        spacy.blank("en").add_pipe("relation_classifier", config=settings)


def test_bytes_and_pickle(trained):
    fresh = toy.with_ruler()
    for name in trained.pipe_names[1:]:
        fresh.add_pipe(name).from_bytes(trained.get_pipe(name).to_bytes())
    assert (
        dump(fresh(TEXT)) == dump(trained(TEXT)) == dump(pickle.loads(pickle.dumps(trained))(TEXT))
    )


def test_a_later_format_is_refused(trained, tmp_path):
    pipe = trained.get_pipe("relation_classifier")
    pipe.to_disk(tmp_path)
    manifest = tmp_path / "component.json"
    manifest.write_text(manifest.read_text().replace('"format": 4', '"format": 5'))
    with pytest.raises(RelvalError, match="format version 5"):
        pipe.from_disk(tmp_path)
