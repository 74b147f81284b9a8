import gzip
import io
import json

import pytest
import srsly
import toy

ROW = {"id": 7, "text": "Zed works for Acme.", "meta": {"a": [1]}}


def facts(row):
    return [(t["head"]["text"], t["label"], t["tail"]["text"]) for t in row["triplets"]]


def test_a_folder_of_text_and_gzipped_jsonl(relval, pipeline_folder, tmp_path):
    (tmp_path / "in").mkdir()
    (tmp_path / "in/a.txt").write_bytes("\ufeff😀 it rained.\r\nAda founded Acme.".encode())
    rows = [ROW, {"text": "Ben works for Acme.", "mentions": [{"text": "Ben", "label": "Peop"}]}]
    (tmp_path / "in/b.jsonl.gz").write_bytes(
        gzip.compress("\n".join(map(json.dumps, rows)).encode())
    )
    relval("extract", pipeline_folder, tmp_path / "in", "-o", tmp_path / "out.jsonl")
    text, row, given = srsly.read_jsonl(tmp_path / "out.jsonl")
    assert facts(text) == [("Ada", "founded", "Acme")]
    head = text["triplets"][0]["head"]
    assert text["text"][head["start"] : head["end"]] == "Ada"
    assert (row["id"], row["meta"], row["triplets"]) == (7, ROW["meta"], [])
    assert [mention["text"] for mention in given["mentions"]] == ["Ben"]


def test_standard_input_to_a_table(relval, pipeline_folder, monkeypatch):
    def table(*options):
        monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(b"Ada founded Acme.")))
        return relval("extract", pipeline_folder, "-", *options)

    assert table().splitlines()[2].split()[:3] == ["Ada", "founded", "Acme"]
    assert "no triplets" in table("--threshold", 1)
    assert "rejected" in table("--threshold", 1, "--rejected")


def test_a_pipeline_without_a_finder_needs_mentions(relval, trained, tmp_path):
    trained.remove_pipe("entity_ruler")
    trained.to_disk(tmp_path / "model")
    source = tmp_path / "in.jsonl"
    srsly.write_jsonl(source, [ROW])
    assert "can't find mentions" in relval("extract", tmp_path / "model", source, fails=True)
    mentions = [{"text": "Ada", "label": "Peop"}, {"start": 14, "end": 18, "label": "Org"}]
    srsly.write_jsonl(source, [{"text": "Ada works for Acme.", "mentions": mentions}])
    row = json.loads(relval("extract", tmp_path / "model", source, "-o", "-"))
    assert facts(row) == [("Ada", "works_for", "Acme")]


def test_a_broken_record_leaves_the_earlier_output(relval, pipeline_folder, tmp_path):
    source, output = tmp_path / "in.jsonl", tmp_path / "out.jsonl"
    source.write_text(f'{json.dumps(ROW)}\n{{"text": \n{json.dumps(ROW)}\n')
    output.write_text("earlier")
    assert "in.jsonl, line 2" in relval(
        "extract", pipeline_folder, source, "-o", output, fails=True
    )
    assert output.read_text() == "earlier"
    relval("extract", pipeline_folder, source, "-o", output, "--keep-going", fails=True)
    assert len(output.read_text().splitlines()) == 2
    assert sorted(path.name for path in tmp_path.iterdir()) == ["in.jsonl", "out.jsonl"]


def test_a_text_past_the_limit_is_named_and_the_rest_written(
    relval, pipeline_folder, tmp_path, capsys
):
    source, output = tmp_path / "in.jsonl", tmp_path / "out.jsonl"
    srsly.write_jsonl(source, [{"id": "big", "text": "x" * 1_000_001}, ROW])
    relval("extract", pipeline_folder, source, "-o", output, fails=True)
    assert "'big' has 1,000,001 characters" in capsys.readouterr().err
    assert [row["id"] for row in srsly.read_jsonl(output)] == [7]


@pytest.mark.parametrize("with_schema", [True, False])
def test_a_schema_and_any_finder(relval, entailment_model, tmp_path, with_schema):
    toy.with_ruler().to_disk(tmp_path / "finder")
    (tmp_path / "in.txt").write_text("Acme employs Ada. Ben likes Lumora.")
    schema = [{"label": "works_for", "head_types": ["Peop"], "tail_types": ["Org"]}]
    srsly.write_json(tmp_path / "schema.json", schema)
    command = ["extract", tmp_path / "finder", tmp_path / "in.txt", "-o", "-"]
    if with_schema:
        command += ["--schema", tmp_path / "schema.json", "--entailment-model", entailment_model]
        assert facts(json.loads(relval(*command))) == [("Ada", "works_for", "Acme")]
    else:
        assert "give --schema" in relval(*command, fails=True)
