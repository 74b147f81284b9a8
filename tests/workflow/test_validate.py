import pytest
import srsly

from spacy_relval import RelvalError, validate


def claim(text, head="Ada", tail="Acme", label="works_for", **rest):
    return {"text": text, "triplets": [{"head": head, "label": label, "tail": tail}], **rest}


def test_finds_the_best_supported_occurrence_far_into_a_text(entailment_model):
    text = "Ada likes Acme. " + "It rained. " * 500 + "ADA  works for acme. It rained."
    ((triplet,),) = [row["triplets"] for row in validate([claim(text)], model=entailment_model)]
    assert triplet["valid"]
    start = text.index("ADA")
    assert triplet["head"] == {"text": "ADA", "start": start, "end": start + 3, "label": None}
    assert text[triplet["evidence"]["start"] : triplet["evidence"]["end"]] == "ADA  works for acme."


def test_every_row_and_triplet_comes_back(relval, entailment_model, tmp_path):
    rows = [
        claim("Ada works. It is Acme.", id="next", meta={"a": 1}, extra=True),
        claim("Adamant works for Acme."),
        claim("Ada works. " + "It rained. " * 100 + "It is Acme."),
        claim("Ada works.", tail="Ada"),
        {"text": "", "triplets": []},
    ]
    rows[0]["triplets"] *= 2
    rows[0]["triplets"][0]["score"] = 0.25
    srsly.write_jsonl(tmp_path / "in.jsonl", rows)
    for source, output in (("in.jsonl", "out.jsonl"), ("out.jsonl", "again.jsonl")):
        relval("validate", tmp_path / source, "-o", tmp_path / output, "--model", entailment_model)
        near, absent, far, same, empty = srsly.read_jsonl(tmp_path / output)
        assert [(t["valid"], t["score"]) for t in near["triplets"]] == [(True, 0.25)] * 2
        assert near | {"triplets": None} == rows[0] | {"triplets": None}
        assert absent["triplets"][0]["head"]["start"] is None
        assert [(t["valid"], t["reason"]) for r in (absent, far, same) for t in r["triplets"]] == [
            (False, "head is not in the text"),
            (False, "head and tail are too far apart to read together"),
            (False, "head and tail are the same mention"),
        ]
        assert empty == rows[4]


def test_a_trained_pipeline(pipeline_folder):
    rows = [claim("Ada founded Acme.", label=label) for label in ("founded", "works_for", "sued")]
    triplets = [row["triplets"][0] for row in validate(rows, model=pipeline_folder)]
    assert [t["valid"] for t in triplets] == [True, False, False]
    assert "not trained on" in triplets[2]["reason"]


@pytest.mark.parametrize(
    "row",
    [
        {"text": "a"},
        {"text": "a", "triplets": [{"head": "a", "label": "r"}]},
        claim("a", head={"start": 0, "end": 9}),
        claim("Ada Acme", label=""),
        "text",
    ],
)
def test_a_broken_row_is_named(row, entailment_model):
    with pytest.raises(RelvalError, match="row 2"):
        validate([claim("Ada"), row], model=entailment_model)
