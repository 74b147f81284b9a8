import json

import pytest
import spacy
import srsly

from spacy_relval import RelvalError, validate
from spacy_relval.inference.validation import RowValidator
from spacy_relval.models.entailment.model import EntailmentModel
from spacy_relval.models.hf import pretrained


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


def test_a_schema_is_read_for_a_saved_pipelines_labels_too(trained, entailment_model, monkeypatch):
    download = pretrained.download
    monkeypatch.setattr(pretrained, "download", lambda _, kind: download(entailment_model, kind))
    rows = [claim("Ada founded Acme.", label="founded"), claim("Ada works for Acme.", label="new")]

    def valid(schema):
        return [row["triplets"][0]["valid"] for row in validate(rows, schema, trained)]

    assert valid([]) == [True, True]
    assert valid([{"label": "Founded"}]) == [False, True]

    trained.get_pipe("relation_validator").calibration.outcomes = [(0.9999999, True)] * 20
    checked = RowValidator([], trained, precision=0.9).shard(enumerate(rows))["rows"]
    assert [row["triplets"][0]["valid"] for row in checked] == [False, True]


def test_a_schema_replaces_a_saved_zero_shot_ones_records(entailment_model):
    nlp = spacy.blank("en")
    schema = [{"label": "works_for", "head_types": ["Org"]}]
    nlp.add_pipe(
        "relation_validator", config={"schema": schema, "entailment_model": entailment_model}
    )
    rows = [claim("Ada works for Acme.", head={"text": "Ada", "label": "Peop"})]
    assert not validate(rows, model=nlp)[0]["triplets"][0]["valid"]
    assert validate(rows, [{"label": "works_for"}], nlp)[0]["triplets"][0]["valid"]


def test_the_closing_counts_and_half_an_emoji(relval, entailment_model, tmp_path):
    rows = [
        claim("Ada works for Acme \ud83d", label="Works For", meta={"a": "\ud83d"}),
        claim("Ada likes Acme.", label="likes"),
        claim("Ada works."),
    ]
    (tmp_path / "in.jsonl").write_text("\n".join(map(json.dumps, rows)))
    srsly.write_json(tmp_path / "schema.json", [{"label": "works_for"}])
    options = "--model", entailment_model, "--schema", tmp_path / "schema.json", "-o", "-"
    first = json.loads(relval("validate", tmp_path / "in.jsonl", *options).splitlines()[0])
    assert first | {"triplets": 0} == rows[0] | {"triplets": 0}
    assert [line.strip() for line in relval.stderr.splitlines()[-6:]] == [
        "3 documents, 3 triplets: 1 valid, 2 rejected",
        "Rejected:",
        "1  validity below the threshold",
        "1  tail is not in the text",
        "Labels outside the schema, worded by their names:",
        "1  likes",
    ]


@pytest.mark.parametrize("stated", ["Ada works for Acme.", "Acme employs Ada.", ""])
def test_a_recurring_name_costs_few_passes(entailment_model, monkeypatch, stated):
    passes, log_odds = [], EntailmentModel.log_odds

    def counting(self, questions, *args):
        passes.extend(questions)
        return log_odds(self, questions, *args)

    monkeypatch.setattr(EntailmentModel, "log_odds", counting)
    sentences = [f"Ada likes Acme {i}." for i in range(1000)]
    sentences[700] = stated
    (triplet,) = validate([claim(" ".join(sentences))], model=entailment_model)[0]["triplets"]
    assert len(passes) == 16 and triplet["valid"] == bool(stated)
    assert stated or "the others were not read" in triplet["reason"]
