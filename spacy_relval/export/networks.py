"""Edges as a networkx graph, and as GraphML."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import networkx

from .edges import Edge, nodes_of
from .visible import for_xml


def to_networkx(edges: Sequence[Edge]) -> networkx.MultiDiGraph:
    """Nodes are keyed by id and edges by label."""
    graph = networkx.MultiDiGraph()
    for node in nodes_of(edges):
        graph.add_node(node.id, label=node.name, type=node.type, spellings=node.spellings)
    for edge in edges:
        evidence = [dict(vars(each)) for each in edge.evidence]
        graph.add_edge(edge.head.id, edge.tail.id, edge.label, **_facts(edge), evidence=evidence)
    return graph


def write_graphml(edges: Sequence[Edge], path: Path) -> None:
    graph = networkx.MultiDiGraph()
    for node in nodes_of(edges):
        spellings = json.dumps(node.spellings, ensure_ascii=False)
        graph.add_node(node.id, **_scalars(label=node.name, type=node.type, spellings=spellings))
    for number, edge in enumerate(edges):
        # networkx writes the key as the edge's id, which GraphML wants unique in the file.
        facts = _scalars(**_facts(edge), evidence=edge.evidence_json())
        graph.add_edge(edge.head.id, edge.tail.id, f"e{number}", **facts)
    with path.open("wb") as stream:
        networkx.write_graphml_xml(graph, stream)


def _facts(edge: Edge) -> dict[str, Any]:
    return {
        "label": edge.label,
        "count": edge.count,
        "documents": edge.documents,
        "validity": edge.validity,
        "sentence": edge.evidence[0].sentence,
    }


def _scalars(**values: Any) -> dict[str, Any]:
    return {
        name: for_xml(value) if isinstance(value, str) else value
        for name, value in values.items()
        if value is not None
    }
