"""Offsets: finding phrases, tokenising round mentions, and gold Docs."""

import json

import pytest
import spacy
from hypothesis import given, settings
from hypothesis import strategies as st

from spacy_relval import RelvalError
from spacy_relval.corpus.docs import make_doc, read_docbin, record_to_doc, write_docbins
from spacy_relval.corpus.formats.choice import find_format
from spacy_relval.corpus.formats.native import mention_candidates
from spacy_relval.corpus.load import load
from spacy_relval.corpus.parsing.grounding import closest_pair, find_occurrences
from spacy_relval.corpus.record import Mention, Record, Relation
from spacy_relval.gold import MENTIONS_KEY, judged_pairs, marks_all_mentions

quick = settings(max_examples=60, deadline=None, derandomize=True, database=None)
PIECES = ["a", "Bc", "don't", " ", "  ", "\n", "\r\n", "\xa0", "\u200b", "🙂", "e\u0301", "東", "."]
texts = st.lists(st.sampled_from([*PIECES, "[SEP]", "$", "\0"]), min_size=1).map("".join)


@st.composite
def marked_texts(draw):
    text = draw(texts)
    ends = st.lists(st.integers(0, len(text)), min_size=2, max_size=2, unique=True)
    return text, [Mention(*sorted(pair)) for pair in draw(st.lists(ends, max_size=4))]


@pytest.fixture(scope="module")
def nlp():
    return spacy.blank("en")


@pytest.mark.parametrize(
    ("text", "phrase", "found"),
    [
        ("Art starts art.", "art", ["Art", "art"]),
        ("in New\r\n  York", "new york", ["New\r\n  York"]),
        ("Ada’s C++ (v2)", "ada's c++", ["Ada’s C++"]),
        ("STRASSE, Straße", "straße", ["STRASSE", "Straße"]),
        ("cafe\u0301 cafe", "café", ["cafe\u0301"]),
        ("İstanbul Oslo", "oslo", ["Oslo"]),
        ("他在東京的Sony工作", "東京", ["東京"]),
        ("他在東京的Sony工作", "sony", ["Sony"]),
        ("서울은 크다", "서울", ["서울"]),
        ("भारतीय भारत", "भारत", ["भारत"]),
        ("a a a", "a a", ["a a"]),
        ("Ada", " ", []),
    ],
)
def test_find_occurrences(text, phrase, found):
    assert [text[start:end] for start, end in find_occurrences(text, phrase)] == found


@quick
@given(texts, texts)
def test_a_phrase_is_found_where_it_was_put(before, after):
    start = len(before) + 1
    assert find_occurrences(f"{before} Mara\nQUILL {after}", "mara quill") == [(start, start + 10)]


def test_closest_pair():
    heads, tails = [Mention(0, 3), Mention(20, 23)], [Mention(20, 23), Mention(25, 30)]
    assert closest_pair(heads, tails) == (heads[1], tails[1])
    assert closest_pair(heads[:1], heads[:1]) is None


def test_mention_candidates():
    def candidates(value):
        return mention_candidates("Ada met ada.", value, "line 3")

    assert candidates("Ada") == [Mention(0, 3), Mention(8, 11)]
    assert candidates({"start": 7, "end": 11, "label": "P"}) == [Mention(8, 11, "P")]
    assert candidates({"text": "Bo", "start": None, "end": None}) == []
    for value in (5, None, {}, {"start": 0}, {"start": 0, "end": 99}):
        with pytest.raises(RelvalError, match="line 3"):
            candidates(value)
    with pytest.raises(RelvalError, match="hold 'met', not the mention 'Ada'"):
        candidates({"text": "Ada", "start": 4, "end": 7})


@quick
@given(marked_texts())
def test_make_doc_keeps_the_text_and_fits_the_mentions(nlp, marked):
    text, mentions = marked
    doc = make_doc(nlp, text, mentions)
    assert doc.text == text
    assert [doc.char_span(m.start, m.end).text for m in mentions] == [
        text[m.start : m.end] for m in mentions
    ]


@quick
@given(texts)
def test_a_record_gets_the_tokens_that_spacy_would_give(nlp, text):
    assert [t.text for t in record_to_doc(nlp, Record("", text))] == [t.text for t in nlp(text)]


@quick
@given(marked_texts())
def test_offsets_survive_from_a_file_to_a_docbin(nlp, tmp_path_factory, marked):
    text, mentions = marked
    text += " end"
    mentions = [m for m in mentions if text[m.start : m.end].strip()]
    triplets = [
        {"head": vars(mention), "label": f"r{i}", "tail": "end"}
        for i, mention in enumerate(mentions)
    ]
    path = tmp_path_factory.getbasetemp() / "offsets.jsonl"
    path.write_text(json.dumps({"text": text, "triplets": triplets}))
    (record,) = load(path, find_format("jsonl")).records
    write_docbins({path.with_suffix(".spacy"): [record_to_doc(nlp, record)]})
    (doc,) = read_docbin(path.with_suffix(".spacy"), nlp.vocab)
    assert doc.text == text
    assert [t.head.text for t in doc._.triplets] == [
        text[m.start : m.end].strip() for m in mentions
    ]


def test_a_gold_doc(nlp):
    bank, oslo, ada = Mention(0, 12, "ORG"), Mention(8, 12, "LOC"), Mention(22, 25, "PER")
    record = Record("", "Bank of Oslo rose. So Adas say.", [oslo, bank], sentence_starts=[0, 19])
    record.relations = [Relation(ada, "knows", oslo)]
    doc = record_to_doc(nlp, record)
    assert [span.text for span in doc.spans[MENTIONS_KEY]] == ["Bank of Oslo", "Oslo", "Ada"]
    assert [(ent.text, ent.label_) for ent in doc.ents] == [("Bank of Oslo", "ORG"), ("Ada", "PER")]
    assert [sentence.text for sentence in doc.sents] == ["Bank of Oslo rose.", "So Adas say."]
    assert marks_all_mentions(doc) and judged_pairs(doc) is None
    assert all(key[2] is not None for key in doc.user_data)

    record.all_mentions, record.negatives = False, [(ada, bank)]
    doc = record_to_doc(nlp, record)
    assert not marks_all_mentions(doc)
    assert judged_pairs(doc) == {((22, 25), (8, 12)), ((22, 25), (0, 12))}


def test_the_corpus_own_tokens_are_kept(nlp):
    record = Record("", "don't  New York", tokens=[(0, 5), (6, 6), (7, 15)])
    assert [token.text for token in record_to_doc(nlp, record)] == ["don't", " ", "New York"]


def test_an_empty_text(nlp):
    assert record_to_doc(nlp, Record("", "", negatives=[], sentence_starts=[0]))._.triplets == []


def test_a_missing_or_broken_docbin(nlp, tmp_path):
    path = tmp_path / "data.spacy"
    with pytest.raises(RelvalError, match="data.spacy: no such file"):
        read_docbin(path, nlp.vocab)
    write_docbins({path: [nlp("Hello")]})
    path.write_bytes(path.read_bytes()[:-9])
    with pytest.raises(RelvalError, match="data.spacy: not a DocBin"):
        read_docbin(path, nlp.vocab)
