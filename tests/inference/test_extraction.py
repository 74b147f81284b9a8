import gzip
import io
import json
import os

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


@pytest.mark.parametrize("splitter", [None, "sentencizer"])
def test_any_finder_reads_the_plain_text_and_offsets_are_the_users(
    relval, trained, tmp_path, splitter
):
    if splitter:
        trained.add_pipe(splitter, first=True)
    trained.to_disk(tmp_path / "model")
    (tmp_path / "in").mkdir()
    text = "# Ben\r\n\r\n- [Ada](a.md) works\r\nfor **Nor-\r\nvane**\r\n- Eli\r\n"
    (tmp_path / "in/a.md").write_bytes(text.encode())
    row = json.loads(relval("extract", tmp_path / "model", tmp_path / "in", "-o", "-"))
    assert row["text"] == text and facts(row) == [("Ada", "works_for", "Nor-\r\nvane")]
    assert [text[m["start"] : m["end"]] for m in row["mentions"]] == [
        "Ben",
        "Ada",
        "Nor-\r\nvane",
        "Eli",
    ]
    assert "Norvane" in relval("extract", tmp_path / "model", tmp_path / "in").splitlines()[2]


def test_the_splitter_of_an_earlier_release_is_replaced(relval, trained, tmp_path):
    trained.add_pipe("sentencizer", first=True)
    trained.meta["name"] = "relval_old"
    trained.to_disk(tmp_path / "model")
    (tmp_path / "a.txt").write_text(text := "It is in Vol. II that Ada works for Acme.")
    options = "-o", "-", "--rejected"
    row = json.loads(relval("extract", tmp_path / "model", tmp_path / "a.txt", *options))
    assert [t["evidence"] for t in row["triplets"]] == [{"start": 0, "end": len(text)}]


def test_rejected_triplets_of_a_schema_and_the_closing_counts(relval, entailment_model, tmp_path):
    toy.with_ruler().to_disk(tmp_path / "finder")
    (tmp_path / "in.txt").write_text("Acme employs Ada. Ben likes Lumora on Monday.")
    command = ["extract", tmp_path / "finder", tmp_path / "in.txt", "-o", "-", "--rejected"]
    command += ["--entailment-model", entailment_model]
    assert "no effect without --schema" in relval(*command, fails=True)
    command += ["--schema", schema := tmp_path / "schema.json"]
    srsly.write_json(schema, [{"label": "a", "head_types": "PER", "tail_types": "ORG"}])
    assert [t["valid"] for t in json.loads(relval(*command))["triplets"]] == [True, False]
    assert relval.stderr.splitlines()[-5:] == [
        "1 document, 2 triplets: 1 valid, 1 rejected",
        "Rejected:",
        "       1  validity below the threshold",
        "Mentions of types that no label takes:",
        "       1  DATE",
    ]
    srsly.write_json(schema, [{"label": "a", "head_types": "PER", "tail_types": "Firm"}])
    assert "can never find a (PER to Firm)" in relval(*command, fails=True)


def test_given_types_that_no_label_can_join_stop_the_run(relval, pipeline_folder, tmp_path):
    mentions = [{"text": "Ada", "label": "PERSON"}, {"text": "Acme", "label": "Firm"}]
    srsly.write_jsonl(tmp_path / "a.jsonl", [{"text": "Ada founded Acme.", "mentions": mentions}])
    command = "extract", pipeline_folder, tmp_path / "a.jsonl", "-o", tmp_path / "out.jsonl"
    assert "got only Firm, PERSON" in relval(*command, fails=True)
    relval(*command, "--type-map", "Firm=Org")
    assert facts(*srsly.read_jsonl(tmp_path / "out.jsonl")) == [("Ada", "founded", "Acme")]


def test_odd_names_links_and_half_an_emoji(relval, pipeline_folder, tmp_path):
    for name in ("in", "elsewhere"):
        (tmp_path / name).mkdir()
    (tmp_path / "in/linked").symlink_to(tmp_path / "elsewhere")
    (tmp_path / "elsewhere" / os.fsdecode(b"caf\xe9.txt")).write_text("Ada founded Acme.")
    row = {"id": "\ud83d", "text": "Ada founded Acme. \ud83d", "meta": {"a": "\ud83d"}}
    (tmp_path / "in/a.jsonl").write_text(json.dumps(row))
    relval("extract", pipeline_folder, tmp_path / "in", "-o", tmp_path / "out.jsonl")
    half, linked = map(json.loads, (tmp_path / "out.jsonl").read_text().splitlines())
    assert (half["id"], half["meta"], linked["id"]) == (
        row["id"],
        row["meta"],
        "linked/caf\\xe9.txt",
    )
    assert facts(half) == facts(linked) == [("Ada", "founded", "Acme")]


def test_an_empty_shard_is_done_again(relval, pipeline_folder, tmp_path, monkeypatch):
    srsly.write_jsonl(tmp_path / "a.jsonl", [ROW])
    command = "extract", pipeline_folder, tmp_path / "a.jsonl", "-o", tmp_path / "out.jsonl"
    with monkeypatch.context() as patch:
        patch.setattr("spacy_relval.sharding.shards.Shards.remove", lambda self: None)
        relval(*command)
    (shard,) = (tmp_path / "out.jsonl.shards").iterdir()
    shard.write_bytes(b"")
    (tmp_path / "out.jsonl").unlink()
    relval(*command)
    assert [row["id"] for row in srsly.read_jsonl(tmp_path / "out.jsonl")] == [7]
