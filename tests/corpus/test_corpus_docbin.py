"""DocBins as input: this library's own, and those of spaCy's relation tutorial."""

import numpy as np
import pytest
import spacy
from corpus_samples import JOINED, NATIVE, WORDS, report, triplets
from spacy.tokens import Doc, Span

from spacy_relval import RelvalError
from spacy_relval.corpus.docs import read_docbin, record_to_doc, write_docbins
from spacy_relval.corpus.formats.choice import choose_format
from spacy_relval.corpus.formats.docbin import REL
from spacy_relval.corpus.load import load
from spacy_relval.corpus.preparation import prepare_corpus
from spacy_relval.gold import judged_pairs, marks_all_mentions

HOLDS = {(0, 0): {"works_for": 0.0}, (0, 2): {"works_for": 1.0, "owns": 0.0}, (2, 0): {"owns": 0.0}}


@pytest.fixture(scope="module")
def nlp():
    return spacy.blank("en")


@pytest.fixture
def save(nlp, tmp_path):
    def save(*rels):
        docs = []
        for i, rel in enumerate(rels):
            doc = Doc(nlp.vocab, [*WORDS, str(i)], tags=["NN"] * 7)
            doc.ents = [Span(doc, 0, 1, "PER"), Span(doc, 2, 3, "ORG"), Span(doc, 4, 6, "LOC")]
            doc.user_data = {} if rel is None else {REL: rel}
            docs.append(doc)
        write_docbins({tmp_path / "tutorial.spacy": docs})
        return tmp_path / "tutorial.spacy"

    return save


def test_the_key_is_the_one_that_spacy_uses(nlp):
    Doc.set_extension("rel", default={})
    try:
        doc = nlp("Hello")
        doc._.rel = HOLDS
    finally:
        Doc.remove_extension("rel")
    assert doc.user_data == {REL: HOLDS}


def test_read_docbin_turns_rel_into_triplets(nlp, save, capsys):
    scored = {(4, 0): {"home_of": np.float32(0.9), "owns": np.float32(0.1), "None": 1}}
    gold, predicted, bare, empty = read_docbin(save(HOLDS, scored, None, {}), nlp.vocab)
    assert [(t.head.text, t.label, t.tail.text) for t in gold._.triplets] == JOINED
    assert [(t.head.text, t.label) for t in predicted._.triplets] == [("Oslo .", "home_of")]
    assert [judged_pairs(doc) for doc in (gold, bare, empty)] == [None, set(), set()]
    assert marks_all_mentions(gold) and gold[0].tag_ == "NN" and REL not in gold.user_data
    assert not capsys.readouterr().err


@pytest.mark.parametrize("entry", [{(4, 5): {"in": 1.0}}, {(4, 5): "in"}])
def test_a_broken_entry_is_named_and_gives_no_negative(nlp, save, capsys, entry):
    (doc,) = read_docbin(save(HOLDS | entry), nlp.vocab)
    assert judged_pairs(doc) == {((0, 3), (11, 18)), ((11, 18), (0, 3))}
    told = capsys.readouterr().err
    assert "1 relation skipped" in told and "tutorial.spacy, document 1" in told


def test_convert_and_prepare_read_it(nlp, save, tmp_path):
    path = save(*[HOLDS] * 10)
    corpus = load(path, choose_format("auto", path))
    assert triplets(corpus) == JOINED * 10 and "10 records, 10 relations" in report(corpus)
    prepare_corpus(str(path), tmp_path / "out", tmp_path)
    train = read_docbin(tmp_path / "out/train.spacy", nlp.vocab)
    assert [len(doc._.triplets) for doc in train] == [1] * 8


def test_a_docbin_of_entities_alone_is_refused(save):
    path = save(None)
    with pytest.raises(RelvalError, match="holds no relations.*store_user_data=True"):
        load(path, choose_format("auto", path))


def test_a_gold_docbin_is_read_back_as_it_was_written(nlp, read, tmp_path):
    (before,) = read("jsonl", {**NATIVE, "negatives": [["Ada", "Oslo"]]}).records
    write_docbins({tmp_path / "gold.spacy": [record_to_doc(nlp, before)]})
    (after,) = load(tmp_path / "gold.spacy", choose_format("docbin", tmp_path)).records
    assert (after.text, after.relations) == (before.text, before.relations)
    assert set(after.negatives) == set(before.negatives)
    assert (after.all_mentions, after.sentence_starts) == (False, None)
