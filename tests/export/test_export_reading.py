"""What `render` and `graph` make of their input files."""

import json

import pytest
import spacy
from spacy.tokens import Span

from spacy_relval import RelvalError, Triplet
from spacy_relval.corpus.docs import write_docbins
from spacy_relval.corpus.parsing.grounding import find_occurrences
from spacy_relval.export.documents import Phrase
from spacy_relval.export.reading import from_docs, read_documents, select

TEXT = "😀 The oak table is red."
TRIPLET = {"head": "table", "label": "Material", "tail": "oak"}


@pytest.fixture
def read(tmp_path):
    def read(*rows):
        path = tmp_path / "in.jsonl"
        path.write_text("".join(json.dumps(row) + "\n" for row in rows))
        return list(read_documents(path))

    return read


def test_strings_and_bare_offsets_are_located(read):
    triplet = {**TRIPLET, "tail": {"start": 6, "end": 9}}
    mentions = [{"start": 10, "end": 15, "label": "THING"}]
    [document] = read({"text": TEXT, "mentions": mentions, "triplets": [triplet]})
    [claim] = document.claims
    assert document.name == "line 1"
    assert (claim.head, claim.tail) == (Phrase("table", (10, 15), "THING"), Phrase("oak", (6, 9)))


def test_a_repeated_string_means_the_nearest_occurrence(read):
    [document] = read({"text": "A table stands near an oak table.", "triplets": [TRIPLET]})
    assert document.claims[0].head.span == (27, 32)


def test_a_tail_with_null_offsets_is_kept(read):
    absent = {"text": "teak", "start": None, "end": None, "label": None}
    [document] = read({"text": TEXT, "triplets": [{**TRIPLET, "tail": absent}]})
    assert document.claims[0].tail == Phrase("teak", None)


def test_a_triplet_from_several_sources_is_one_claim(read):
    rows = [
        {**TRIPLET, "source": "rules", "valid": False, "validity": 0.4, "score": "0.9"},
        {**TRIPLET, "source": "llm", "valid": True, "validity": 0.8},
    ]
    [claim] = read({"text": TEXT, "triplets": rows})[0].claims
    assert (claim.valid, claim.validity, claim.score) == (True, 0.8, 0.9)
    assert claim.sources == ("rules", "llm")


@pytest.mark.parametrize(
    "change, message",
    [
        ({"label": None}, "has no label"),
        ({"head": None}, "expected a mention"),
        ({"head": {"start": 90, "end": 95}}, "out of range"),
        ({"head": {"text": "table", "start": 11, "end": 16}}, "not the mention 'table'"),
        ({"valid": "false"}, "true, false or null"),
        ({"validity": 87}, "from 0 to 1"),
        ({"score": float("nan")}, "'score' to be a number"),
        ({"evidence": {"start": 0, "end": 99}}, "out of range"),
    ],
)
def test_a_bad_triplet_is_reported_by_record(read, change, message):
    good = {"text": TEXT, "triplets": []}
    with pytest.raises(RelvalError, match=f"in.jsonl, line 2, triplet 2.*{message}"):
        read(good, {"text": TEXT, "triplets": [TRIPLET, {**TRIPLET, **change}]})


def test_files_without_triplets_are_refused(read):
    with pytest.raises(RelvalError, match="holds no documents"):
        read()
    with pytest.raises(RelvalError, match="line 1: no 'triplets'"):
        read({"text": TEXT})


def test_selection(read):
    documents = read(*({"id": name, "text": "", "triplets": []} for name in "abcde"))
    assert [d.name for d in select(documents, "1,4-", ["b"])] == list("abde")
    for places, ids in [("0", []), ("3-2", []), ("x", []), ("6", []), (None, ["z"])]:
        with pytest.raises(RelvalError):
            select(documents, places, ids)


def test_a_docbin_reads_like_its_docs(tmp_path):
    doc = spacy.blank("en")(TEXT)
    doc.ents = [Span(doc, 5, 6, "COLOR")]
    doc._.triplets = [Triplet(doc[3:4], "Material", doc[2:3], validity=0.25, valid=False)]
    doc._.validated_triplets = [Triplet(doc[3:4], "Color", doc.ents[0])]
    write_docbins({tmp_path / "in.spacy": [doc]})
    [document], [direct] = read_documents(tmp_path / "in.spacy"), from_docs(doc)
    assert (document.claims, document.mentions) == (direct.claims, direct.mentions)
    assert [claim.valid for claim in document.claims] == [False, True]


def test_a_name_that_recurs_is_looked_up_once(read, monkeypatch):
    searched = []

    def search(text, phrase):
        searched.append(phrase)
        return find_occurrences(text, phrase)

    monkeypatch.setattr("spacy_relval.corpus.formats.native.find_occurrences", search)
    text = "".join(f"An oak table{i}. " for i in range(200))
    triplets = [{**TRIPLET, "head": f"table{i}", "evidence": "An oak"} for i in range(200)]
    [document] = read({"text": text, "mentions": ["oak"] * 200, "triplets": triplets})
    assert [c.head.span[0] - c.tail.span[0] for c in document.claims] == [4] * 200
    assert (searched.count("oak"), searched.count("An oak")) == (2, 1)


def test_half_an_emoji_in_a_docs_label_is_replaced():
    doc = spacy.blank("en")(TEXT)
    doc._.triplets = [Triplet(doc[3:4], "a\ud83d", doc[2:3], source="b\ud83d")]
    [claim] = next(from_docs(doc)).claims
    assert (claim.label, claim.sources) == ("a\ufffd", ("b\ufffd",))
