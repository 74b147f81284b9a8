"""Graph files load again with every edge, and hostile text stays text."""

import csv
import json
import re
from pathlib import Path
from xml.etree import ElementTree

import networkx
import pytest
import rdflib
from hypothesis import given, settings
from hypothesis import strategies as st

from spacy_relval import RelvalError
from spacy_relval.cli import main
from spacy_relval.export import browser
from spacy_relval.export.edges import Edge, Evidence
from spacy_relval.export.formats import KINDS
from spacy_relval.export.graph import Graph
from spacy_relval.export.merging import Node
from spacy_relval.export.rdf import VOCABULARY

STARTER = Path(__file__).parents[2] / "assets" / "starter" / "dev.jsonl"
HEAD = '=HYPERLINK("x")'
TAIL = "</script><script>alert('\\\x00\x07')"
LABEL = '@made "of"\n<b>;\\.'
TEXT = f'{HEAD}\r\nis """ {TAIL} \uffff 😀"'


@pytest.fixture(scope="module")
def graph(tmp_path_factory):
    path = tmp_path_factory.mktemp("graph") / "hostile.jsonl"
    head = {"start": 0, "end": len(HEAD), "label": "-A;B"}
    tail = {"start": TEXT.index(TAIL), "end": TEXT.index(TAIL) + len(TAIL)}
    facts = {"head": head, "tail": tail, "evidence": {"start": 0, "end": len(TEXT)}}
    triplets = [{**facts, "label": LABEL, "validity": 0.123456789}, {**facts, "label": "twin"}]
    path.write_text(json.dumps({"id": "+1", "text": TEXT, "triplets": triplets}))
    return Graph.from_files(STARTER, path)


def read_csv(path):
    with path.open(encoding="utf-8-sig", newline="") as stream:
        return list(csv.DictReader(stream))


def test_graphml(graph, tmp_path):
    graph.write(tmp_path / "g.graphml")
    loaded = networkx.read_graphml(tmp_path / "g.graphml")
    assert loaded.is_directed()
    assert loaded.number_of_edges() == graph.to_networkx().number_of_edges() == len(graph.edges)
    [(head, tail, facts)] = [e for e in loaded.edges(data=True) if e[2]["label"] == LABEL]
    assert loaded.nodes[head]["label"] == HEAD
    assert loaded.nodes[tail]["label"] == TAIL.replace("\x00\x07", "␀␇")
    assert (facts["count"], facts["validity"]) == (1, 0.123456789)
    assert json.loads(facts["evidence"])[0]["sentence"] == TEXT.replace("\uffff", "\ufffd")
    ids = [e.get("id") for e in ElementTree.parse(tmp_path / "g.graphml").iterfind(".//*[@id]")]
    assert len(set(ids)) == len(ids) and all(re.fullmatch(r"[a-z0-9-]+", each) for each in ids)


def test_turtle(graph, tmp_path):
    graph.write(tmp_path / "g.ttl", base_iri="https://example.org/")
    loaded = rdflib.Graph().parse(tmp_path / "g.ttl")
    plain = [t for t in loaded if t[1].startswith("https://example.org/relation/")]
    assert len(plain) == len(set(loaded.subjects(None, rdflib.RDF.Statement))) == len(graph.edges)
    assert set(loaded) == set(graph.to_rdflib("https://example.org/"))
    assert {HEAD, TAIL, LABEL} <= set(map(str, loaded.objects(None, rdflib.RDFS.label)))
    assert set(map(float, loaded.objects(None, VOCABULARY.validity))) == {0.123456789}
    with pytest.raises(RelvalError, match="base IRI"):
        graph.to_rdflib("my graph")


@settings(max_examples=60, deadline=None)
@given(st.text("\"'\\\n\r a.~%-#/:>\x00é😀", min_size=1, max_size=6))
def test_any_text_survives_turtle(text):
    node = Node("n", text, text, (text,), True)
    evidence = Evidence(text, None, (0, 1), (0, 1), text, 0, 1e-9, None)
    made = Graph([Edge(node, text, node, (evidence,))]).to_rdflib()
    turtle = made.serialize()
    assert set(rdflib.Graph().parse(data=turtle)) == set(made)
    # rdflib reads back a prefix with half a percent escape, but stricter parsers refuse it.
    assert not re.search(r"^@prefix.*%", turtle, re.MULTILINE)


def test_spreadsheet(graph, tmp_path):
    graph.write(tmp_path / "g.csv")
    rows = read_csv(tmp_path / "g.csv")
    assert len(rows) == len(graph.edges)
    assert not any(cell.startswith(tuple("=+-@\t\r")) for row in rows for cell in row.values())
    assert any((row["head"], row["label"]) == (f"'{HEAD}", f"'{LABEL}") for row in rows)


def test_neo4j(graph, tmp_path):
    (tmp_path / "other.csv").write_text("kept")
    graph.write(tmp_path, "neo4j")
    nodes = {row["id:ID"]: row for row in read_csv(tmp_path / "nodes.csv")}
    edges = read_csv(tmp_path / "relationships.csv")
    assert (len(nodes), len(edges)) == (len(graph.nodes), len(graph.edges))
    assert {edge[end] for edge in edges for end in (":START_ID", ":END_ID")} == set(nodes)
    assert len((tmp_path / "relationships.csv").read_bytes().splitlines()) == len(edges) + 1
    [twin] = [edge for edge in edges if edge[":TYPE"] == "twin"]
    head = nodes[twin[":START_ID"]]
    assert (head["name"], head["type"], head[":LABEL"]) == (HEAD, "-A;B", "Entity;-A_B")
    assert json.loads(twin["evidence"])[0]["sentence"] == TEXT
    assert (tmp_path / "other.csv").read_text() == "kept"


def test_page(graph, monkeypatch):
    page = graph.to_html("</title><script>")
    assert page.count("<script") == page.count("</script") == 2
    monkeypatch.setattr(browser, "MAX_CHARACTERS", 1000)
    with pytest.raises(RelvalError, match="limit is 1,000.*--min-count"):
        graph.to_html()
    assert graph.to_html(force=True)


@pytest.mark.parametrize("name", ["g.graphml", "g.ttl", "g.csv", "g.html"])
def test_an_empty_graph_is_written(tmp_path, name):
    Graph([]).write(tmp_path / name)
    assert (tmp_path / name).exists()


@pytest.mark.parametrize(
    "arguments, message",
    [
        ("graph good.jsonl bad.jsonl -o old.ttl", "bad.jsonl, line 1"),
        ("graph absent.jsonl -o old.ttl", "absent.jsonl"),
        ("graph good.jsonl -o old.ttl --format gexf", "one of: graphml, turtle"),
        ("graph good.jsonl -o old.ttl --format neo4j", "a folder"),
        ("graph good.jsonl -o old.ttl --taxonomy IsA", "'Hypernymy'"),
        ("graph good.jsonl -o new.txt", "doesn't tell the format"),
        ("graph good.jsonl --format csv", "needs --output"),
        ("graph old.ttl -o old.ttl", "also the input"),
        ("render old.ttl -o old.ttl", "also the input"),
        ("render bad.jsonl -o new.html", "bad.jsonl, line 1"),
    ],
)
def test_a_refusal_is_one_line_and_spares_the_old_file(tmp_path, monkeypatch, arguments, message):
    monkeypatch.chdir(tmp_path)
    Path("good.jsonl").write_bytes(STARTER.read_bytes())
    Path("bad.jsonl").write_text('{"text": "cut o')
    Path("old.ttl").write_text("old")
    with pytest.raises(SystemExit) as stop:
        main(arguments.split())
    assert message in stop.value.code and "\n" not in stop.value.code
    assert Path("old.ttl").read_text() == "old" and len(list(tmp_path.iterdir())) == 3


@pytest.mark.parametrize(
    "iri",
    [
        *("https://", "https://example.org:", "https://example.org/100%/", "https://a.org/#b#"),
        *("https://a.org/[b]/", "https://[:::]/", "https://a@b@c/", "urn:\x7f:", "urn:caf\udce9:"),
    ],
)
def test_a_bad_base_iri_is_refused(graph, tmp_path, iri):
    with pytest.raises(RelvalError, match="base IRI"):
        graph.write(tmp_path / "g.ttl", base_iri=iri)
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize("iri", ["urn:", "file:///", "http://me@[::1]:80/é%20?a=b#", "tag:a,b:"])
def test_any_valid_base_iri_is_taken(graph, iri):
    loaded = rdflib.Graph().parse(data=graph.to_rdflib(iri).serialize())
    assert all(subject.startswith(iri) for subject in loaded.subjects())


@pytest.mark.parametrize("command", ["render", *(f"graph --format {each}" for each in KINDS)])
def test_half_an_emoji_and_a_latin_1_file_name_are_written(relval, tmp_path, command):
    head = {"start": 0, "end": 4, "label": "T\ud83d"}
    triplet = {"head": head, "label": "l\ud83d", "tail": "b\udc00", "source": "\ud83d"}
    row = {"id": "i\ud83d", "text": "Ada\ud83d likes b\udc00.", "triplets": [triplet]}
    (tmp_path / "in").mkdir()
    source, output = tmp_path / "in" / "caf\udce9.jsonl", tmp_path / "caf\udce9"
    source.write_text(json.dumps(row))
    relval(*command.split(), source, "-o", output)
    written = (output / "relationships.csv" if output.is_dir() else output).read_text("utf-8")
    assert "Ada\ufffd likes b\ufffd." in written and "i\ufffd" in written
