"""Edges as a networkx graph, and as GraphML."""

import io
import json
from collections.abc import Sequence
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
        facts = {key: getattr(edge, key) for key in ("label", "count", "documents", "validity")}
        facts["sentence"] = edge.evidence[0].sentence
        facts["evidence"] = [dict(vars(each)) for each in edge.evidence]
        graph.add_edge(edge.head.id, edge.tail.id, edge.label, **facts)
    return graph


def to_graphml(edges: Sequence[Edge]) -> bytes:
    rich, graph = to_networkx(edges), networkx.MultiDiGraph()
    graph.add_nodes_from((node, _scalars(values)) for node, values in rich.nodes.items())
    # networkx writes the key as the edge's id, which GraphML wants unique in the file.
    for i, edge in enumerate(edges):
        ends = edge.head.id, edge.tail.id
        graph.add_edge(*ends, f"e{i}", **_scalars(rich.edges[*ends, edge.label]))
    networkx.write_graphml_xml(graph, stream := io.BytesIO())
    return stream.getvalue()


def _scalars(values: dict[str, Any]) -> dict[str, Any]:
    lists = {
        k: json.dumps(v, ensure_ascii=False)
        for k, v in values.items()
        if isinstance(v, list | tuple)
    }
    return {
        name: for_xml(value) if isinstance(value, str) else value
        for name, value in (values | lists).items()
        if value is not None
    }
