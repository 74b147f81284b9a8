"""A graph's edges and totals as lines for a terminal."""

from collections.abc import Iterator

from .edges import Edge
from .graph import Graph
from .visible import on_one_line


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"


def answer_lines(edges: list[Edge]) -> Iterator[str]:
    """A table of the edges, each with its best evidence."""
    rows = [("count", "validity", "head", "label", "tail", "best evidence")]
    for edge in edges:
        best = edge.evidence[0]
        validity = "-" if edge.validity is None else f"{edge.validity:.2f}"
        quote = f"{' '.join(best.sentence.split())} [{best.document}]"
        rows.append((str(edge.count), validity, edge.head.name, edge.label, edge.tail.name, quote))
    widths = [min(max(map(len, column)), 30) for column in zip(*rows, strict=True)]
    for row in rows if edges else ():
        numbers = map(str.rjust, row[:2], widths)
        names = map(str.ljust, row[2:5], widths[2:])
        yield on_one_line("  ".join([*numbers, *names, row[5]]))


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
