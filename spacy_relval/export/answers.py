"""A graph's edges and totals as lines for a terminal."""

from ..terminal import as_text, counted
from .edges import Edge
from .graph import Graph
from .visible import on_one_line


def edge_table(edges: list[Edge]) -> str:
    """A table of the edges, each with its best evidence."""
    rows = [["count", "validity", "head", "label", "tail", "best evidence"]]
    for edge in edges:
        best = edge.evidence[0]
        validity = "-" if edge.validity is None else f"{edge.validity:.2f}"
        quote = f"{' '.join(best.sentence.split())} [{best.document}]"
        names = map(on_one_line, (edge.head.name, edge.label, edge.tail.name, quote))
        rows.append([str(edge.count), validity, *names])
    return as_text(rows, left=(2, 3, 4, 5))


def summary(graph: Graph) -> str:
    evidence = [each for edge in graph.edges for each in edge.evidence]
    line = (
        f"{counted(len(graph.nodes), 'node')} and {counted(len(graph.edges), 'edge')} "
        f"from {counted(len(evidence), 'triplet')}"
    )
    if unchecked := sum(each.validity is None for each in evidence):
        line += f" ({unchecked:,} without a validity)"
    if graph.left_out:
        reasons = ", ".join(f"{count:,} {why}" for why, count in graph.left_out.most_common())
        line += f"; triplets left out: {reasons}"
    return line
