"""Edges as a networkx graph: for its users, for GraphML, and to cut cycles."""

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


def break_cycles(edges: Sequence[Edge]) -> tuple[list[Edge], list[Edge]]:
    """Split ranked edges into those kept and those that would close a cycle of better ones."""
    whole = networkx.DiGraph((edge.head.id, edge.tail.id) for edge in edges)
    # Only an edge within a strongly connected component can lie on a cycle.
    components = networkx.strongly_connected_components(whole)
    component = {node: number for number, nodes in enumerate(components) for node in nodes}
    accepted = networkx.DiGraph()
    accepted.add_nodes_from(whole)
    kept, cut = [], []
    for edge in edges:
        head, tail = edge.head.id, edge.tail.id
        if component[head] == component[tail]:
            if networkx.has_path(accepted, tail, head):
                cut.append(edge)
                continue
            accepted.add_edge(head, tail)
        kept.append(edge)
    return kept, cut
