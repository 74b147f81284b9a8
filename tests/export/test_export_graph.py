"""Merging mentions, ranking edges, queries and taxonomies."""

import json
import re

import networkx
import pytest
import spacy
from hypothesis import given, settings
from hypothesis import strategies as st

from spacy_relval import RelvalError, Triplet
from spacy_relval.cli import main
from spacy_relval.export.edges import Edge
from spacy_relval.export.graph import Graph
from spacy_relval.export.merging import Node
from spacy_relval.export.networks import break_cycles


def row(marked, label="Material", **more):
    """A record from a text in which the head is [thus] or [thus|TYPE], and the tail {thus}."""
    head, _, kind = re.search(r"\[(.*?)]", marked, re.DOTALL)[1].partition("|")
    tail = re.search(r"{(.*?)}", marked, re.DOTALL)[1]
    triplet = {"head": {"text": head, "label": kind}, "label": label, "tail": tail, **more}
    return {"text": re.sub(r"\|\w+|[][{}]", "", marked), "triplets": [triplet]}


@pytest.fixture
def path(tmp_path):
    return tmp_path / "in.jsonl"


@pytest.fixture
def build(path):
    def build(*rows, **settings):
        path.write_text("".join(json.dumps(each) + "\n" for each in rows))
        return Graph.from_files(path, **settings)

    return build


def inside(mention):
    return row(f"We saw [{mention}] in {{x}}.")


def opening(mention, label="Material"):
    return row(f"[{mention}] in {{x}}.", label)


@pytest.mark.parametrize(
    "rows, name",
    [
        ([inside("walls"), inside("wall"), opening("Walls")], "wall"),
        ([opening("Walls|THING", "Color"), inside("wall|THING"), inside("WALL|THING")], "wall"),
        ([inside("coffee\n tables"), inside("coffee table")], "coffee table"),
        ([inside("shelves"), inside("shelf")], "shelf"),
        ([inside("panes of glass"), inside("pane of glass")], "pane of glass"),
        ([opening("The wall|NP"), inside("a wall|NP"), inside("walls")], "wall"),
        ([inside("ADA OKOYE|PERSON"), inside("Ada Okoye|PERSON")], "Ada Okoye"),
        ([inside("Norvane|ORG"), opening("Norvane")], "Norvane"),
        ([inside("cafe\u0301"), inside("café")], "café"),
        ([inside("canvas")], "canvas"),
    ],
)
def test_mentions_that_merge(build, rows, name):
    for order in rows, rows[::-1]:
        assert [node.name for node in {edge.head for edge in build(*order).edges}] == [name]


@pytest.mark.parametrize(
    "rows",
    [
        [inside("Williams"), inside("William")],
        [opening("Williams"), opening("William")],
        [inside("williams|PERSON"), inside("william|PERSON")],
        [row("we saw [adams] in {x}."), row("we saw [adam] in {x}.")],
        [inside("Apple"), inside("apple")],
        [inside("Bath|THING"), inside("bath|THING")],
        [opening("Jobs", "founded"), inside("job")],
        [row("[Wells] wrote {x}, said Mr Wells."), inside("well")],
        [row("We saw Mr. [Wells] in {x}."), inside("well")],
        [inside("Washington|PERSON"), inside("Washington|GPE")],
        [inside("CO|CHEMICAL"), inside("Co|CHEMICAL")],
        [inside("Weiß|PERSON"), inside("Weiss|PERSON")],
        [inside("glasses"), inside("glass")],
        [inside("axes"), inside("axe"), inside("axis")],
        [inside("C++"), inside("C#"), inside("C")],
        [opening("She"), opening("She")],
    ],
)
def test_mentions_that_stay_apart(build, rows):
    assert len({edge.head.id for edge in build(*rows).edges}) == len(rows)


def test_exact_merges_only_equal_spellings(build):
    graph = build(inside("wall"), inside("wall"), inside("walls"), opening("Wall"), exact=True)
    assert sorted(edge.count for edge in graph.edges) == [1, 1, 2]


WALLS = [
    row("It rained 😀. The [walls] are {stone}. So what?", validity=0.99, valid=True),
    row("A {brick} [wall] fell.", validity=0.6, valid=True),
    row("[Walls] of {brick} last.", validity=0.8, valid=True),
    row("The [wall] is not {glass}.", validity=0.3, valid=False),
    row("The [wall] is {red}.", "Color"),
    {"text": "A wall.", "triplets": [{"head": "wall", "label": "Material", "tail": "mud"}]},
]


def test_answers_are_ranked_by_evidence(build):
    graph = build(*WALLS)
    brick, stone = graph.query(head="Walls", label="material").edges
    assert (brick.tail.name, brick.count, brick.documents, brick.validity) == ("brick", 2, 2, 0.8)
    assert [each.document for each in brick.evidence] == ["line 3", "line 2"]
    [evidence] = stone.evidence
    assert (evidence.sentence, evidence.sentence_start) == ("The walls are stone.", 13)
    assert WALLS[0]["text"][slice(*evidence.tail)] == "stone"
    assert graph.left_out == {"rejected": 1, "with a head or tail that is not in the text": 1}
    assert graph.query(tail="bricks").edges == graph.query(min_count=2).edges == [brick]
    with pytest.raises(RelvalError, match="'Made'; the graph has 'Color', 'Material'"):
        graph.query(label="Made")


def test_a_query_inflects_nouns_but_not_names(build):
    graph = build(inside("walls"), inside("Williams"))
    assert [len(graph.query(head=q).edges) for q in ("wall", "williams", "William")] == [1, 1, 0]


def test_a_threshold_replaces_the_verdicts(build):
    graph = build(*WALLS, threshold=0.3)
    assert {edge.tail.name for edge in graph.edges} == {"brick", "stone", "glass"}
    assert sum(edge.count for edge in graph.edges) + graph.left_out.total() == len(WALLS)
    with pytest.raises(RelvalError, match="from 0 to 1"):
        build(*WALLS, threshold=50)


def test_from_docs_quotes_the_validators_evidence():
    doc = spacy.blank("en")("It rained. Ada left. She founded Lumora.")
    doc._.triplets = [Triplet(doc[3:4], "founded", doc[8:9], valid=True, evidence=doc[:])]
    [edge] = Graph.from_docs([doc]).edges
    assert (edge.evidence[0].document, edge.evidence[0].sentence) == ("document 1", doc.text)


def test_a_taxonomy_loses_the_weakest_edge_of_a_cycle(build):
    pairs = [("furniture", "seat"), ("seat", "stool")] * 2
    pairs += [("stool", "furniture"), ("seats", "seat")]
    rows = [row(f"Some [{general}] like {{{specific}}}.", "IsA") for general, specific in pairs]
    taxonomy = build(*rows, *WALLS[:1]).taxonomy("IsA")
    assert {(e.head.name, e.tail.name) for e in taxonomy.edges} == set(pairs[:2])
    assert taxonomy.left_out == {"closing a cycle": 2}


@settings(max_examples=50, deadline=None)
@given(st.lists(st.tuples(*[st.sampled_from("abcdef")] * 2), unique=True))
def test_break_cycles_cuts_enough_and_no_more(pairs):
    nodes = {name: Node(name, name, None, (), False) for name in "abcdef"}
    kept, cut = break_cycles([Edge(nodes[head], "IsA", nodes[tail], ()) for head, tail in pairs])

    def is_acyclic(edges):
        graph = networkx.DiGraph([(edge.head.id, edge.tail.id) for edge in edges])
        return networkx.is_directed_acyclic_graph(graph)

    assert len(kept) + len(cut) == len(pairs)
    assert is_acyclic(kept) and not any(is_acyclic([*kept, edge]) for edge in cut)


def test_the_command_prints_answers_and_says_what_it_left_out(build, path, capsys):
    build(*WALLS, row("The [wall] is \x1b[2J {tin}."))
    with pytest.raises(SystemExit) as stop:
        main(["graph", str(path), "--head", "wall", "--label", "Material", "--top", "2"])
    out, err = capsys.readouterr()
    assert stop.value.code == 0
    assert [line.split()[:5] for line in out.splitlines()[1:]] == [
        ["2", "0.80", "wall", "Material", "brick"],
        ["1", "0.99", "wall", "Material", "stone"],
    ]
    assert "Printed 2" in err and "3 edges" in err and "1 rejected" in err
    with pytest.raises(SystemExit):
        main(["graph", str(path), "--tail", "tin"])
    assert "is ␛2J tin" in capsys.readouterr().out


def test_evidence_is_a_sentence_as_the_pipeline_splits_them(build):
    sentence = "We doubt the claim by Lund et al. that the [table] is {oak}."
    [edge] = build(row(f"# Notes\n{sentence} It rained.")).edges
    assert edge.evidence[0].sentence == re.sub(r"[][{}]", "", sentence)


def test_a_wrapped_name_is_mended_but_nothing_in_a_name_is_markup(build):
    names = ["gran-\nite", "granite", "__init__", "init", "<b>oak</b>", "R&amp;D"]
    edges = build(*(row(f"The [table] is {{{name}}}.") for name in names)).edges
    assert {edge.tail.name: edge.count for edge in edges} == {
        "granite": 2,
        **dict.fromkeys(names[2:], 1),
    }
