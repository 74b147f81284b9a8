"""Cutting the cycles out of is-a edges."""

from collections.abc import Sequence

import networkx

from .edges import Edge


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
