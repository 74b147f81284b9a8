import copy
import json
import pickle
from dataclasses import FrozenInstanceError

import numpy as np
import pytest
import spacy
from hypothesis import given
from hypothesis import strategies as st
from spacy.pipeline.functions import merge_entities
from spacy.tokens import Doc, DocBin, Span

from spacy_relval import RelvalError, Triplet

NLP = spacy.blank("en")
WORDS = ["Ada", "Ada", "[SEP]", "$", "#", "😀", "\n", "\u200b", "é", "東京"]


def details(triplets):
    return [triplet.to_json() for triplet in triplets]


@pytest.fixture
def doc():
    doc = NLP("Ada Okoye works for Norvane Labs. She left Oslo.")
    doc.ents = [Span(doc, 0, 2, "PER"), Span(doc, 4, 6, "ORG"), Span(doc, 9, 10, "LOC")]
    ada, norvane, oslo = doc.ents
    doc._.triplets = [
        Triplet(norvane, "in", oslo, np.float32(0.25), "rules"),
        Triplet(ada, "works_for", norvane, 0.5, "model", 0.9, np.True_, doc[0:7]),
    ]
    doc._.validated_triplets = doc._.triplets[1:]
    return doc


@st.composite
def documents(draw):
    words = draw(st.lists(st.sampled_from(WORDS), min_size=2, max_size=8))
    doc = Doc(NLP.vocab, words, [draw(st.booleans()) for _ in words])

    def span():
        start = draw(st.integers(0, len(doc) - 1))
        return Span(doc, start, draw(st.integers(start + 1, len(doc))), draw(st.sampled_from("AB")))

    doc._.triplets = [
        Triplet(span(), draw(st.sampled_from(["per:x", "$y"])), span(), evidence=span())
        for _ in range(draw(st.integers(0, 4)))
    ]
    return doc


def through_docbin(doc):
    data = DocBin(store_user_data=True, docs=[doc]).to_bytes()
    return next(DocBin().from_bytes(data).get_docs(spacy.vocab.Vocab()))


ROUND_TRIPS = [
    lambda doc: Doc(doc.vocab).from_bytes(doc.to_bytes()),
    through_docbin,
    Doc.copy,
    lambda doc: doc[:].as_doc(copy_user_data=True),
]


@given(documents())
def test_any_triplets_survive_serialisation(doc):
    for trip in ROUND_TRIPS:
        assert details(trip(doc)._.triplets) == details(doc._.triplets)


@given(documents(), documents())
def test_joined_docs_keep_order_and_move_offsets(one, other):
    joined = Doc.from_docs([one, other], ensure_whitespace=False)
    shift = len(one.text)
    moved = [
        ((a + shift, b + shift), label, (c + shift, d + shift))
        for (a, b), label, (c, d) in (t.key for t in other._.triplets)
    ]
    assert [t.key for t in joined._.triplets] == [t.key for t in one._.triplets] + moved


@pytest.mark.parametrize(
    "trip", [*ROUND_TRIPS, copy.deepcopy, lambda d: pickle.loads(pickle.dumps(d)), merge_entities]
)
def test_both_lists_survive(doc, trip):
    before = details(doc._.triplets), details(doc._.validated_triplets)
    after = trip(doc)
    assert (details(after._.triplets), details(after._.validated_triplets)) == before


def test_format_1_stays_readable():
    doc = NLP("So Ada met Ben.")
    row = {
        "head": {"start": 0, "text": "Ada", "label": "PER", "kb_id": ""},
        "tail": {"start": 8, "text": "Ben", "label": "", "kb_id": ""},
        **{"label": "met", "score": 0.5, "source": "x", "validity": None, "valid": None},
        **{"evidence": None, "reason": None, "order": [0, 0]},
    }
    doc.user_data["._.", "relval", 3, 6] = {"format": 1, "triplets": [row]}
    assert doc._.triplets == [Triplet(doc[1:2], "met", doc[3:4])]
    doc.user_data["._.", "relval", 3, 6]["format"] = 3
    with pytest.raises(RelvalError, match="upgrade"):
        _ = doc._.triplets


def test_a_sentence_takes_only_its_own_triplets(doc):
    assert [t.label for t in doc[0:7].as_doc(copy_user_data=True)._.triplets] == ["works_for"]
    assert doc[7:].as_doc(copy_user_data=True)._.triplets == []


def test_empty_and_not_changed_in_place(doc):
    assert NLP("")._.triplets == [] == NLP("a b")._.validated_triplets
    first = doc._.triplets[0]
    for change in (lambda ts: ts.append(first), lambda ts: ts.__setitem__(0, first)):
        with pytest.raises(TypeError, match="Assign a new list"):
            change(doc._.triplets)
    with pytest.raises(FrozenInstanceError):
        first.label = "other"


def test_equal_on_offsets_and_label_with_one_entry_a_source(doc):
    plain = Triplet(doc[0:2], "works_for", doc[4:6], source="llm")
    assert plain == doc._.triplets[1] != plain.reversed()
    doc._.triplets += [plain, plain]
    assert [t.source for t in doc._.triplets] == ["rules", "model", "llm"]
    doc._.validated_triplets = doc._.triplets
    assert len(doc._.validated_triplets) == 2


def test_a_removed_triplet_leaves_the_validated_list(doc):
    doc._.triplets = doc._.triplets[:1]
    assert doc._.validated_triplets == []


def test_refuses_what_is_not_a_triplet_of_this_text(doc):
    other = NLP("Ben left Lyon")
    with pytest.raises(RelvalError, match="another text"):
        doc._.triplets = [Triplet(other[0:1], "left", other[2:3])]
    with pytest.raises(RelvalError, match="must be a Span"):
        Triplet(doc[0], "x", doc[1:2])
    assert len(doc._.triplets) == 2


def test_json_view(doc):
    data = json.loads(json.dumps(doc.to_json(underscore=["triplets_json"])))
    assert data["_"]["triplets_json"][1]["evidence"] == {"start": 0, "end": 33}


def test_the_extensions_can_be_sent_to_a_spawned_process():
    """As `nlp.pipe(n_process=2)` does."""
    own = {
        name: Doc.get_extension(name)
        for name in ("triplets", "validated_triplets", "triplets_json")
    }
    assert pickle.loads(pickle.dumps(own)) == own
