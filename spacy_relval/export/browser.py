"""The page for browsing a graph: a node, its neighbours, and the sentences behind each edge."""

from collections.abc import Sequence
from typing import Any

from ..errors import RelvalError
from .edges import Edge, Evidence, nodes_of
from .standalone import Page, assemble

MAX_CHARACTERS = 50_000_000


def to_html(edges: Sequence[Edge], title: str, force: bool) -> Page:
    nodes = nodes_of(edges)
    numbers = {node.id: number for number, node in enumerate(nodes)}
    name_files = len({each.file for edge in edges for each in edge.evidence}) > 1
    data = {
        "nodes": [{"name": n.name, "type": n.type, "spellings": n.spellings} for n in nodes],
        "edges": [
            {
                "head": numbers[edge.head.id],
                "label": edge.label,
                "tail": numbers[edge.tail.id],
                "evidence": [_evidence(each, name_files) for each in edge.evidence],
            }
            for edge in edges
        ],
    }
    page = assemble(title, data, styles=["browser.css"], scripts=["browser.js"])
    if len(page) > MAX_CHARACTERS and not force:
        raise RelvalError(
            f"The page would be too large to open: {len(page):,} characters, and the limit is "
            f"{MAX_CHARACTERS:,}; narrow the graph with --label or --min-count, write GraphML, "
            "or make it anyway with --force"
        )
    return page


def _evidence(evidence: Evidence, name_file: bool) -> dict[str, Any]:
    return {
        "document": f"{evidence.file}, {evidence.document}" if name_file else evidence.document,
        "sentence": evidence.sentence,
        "start": evidence.sentence_start,
        "head": evidence.head,
        "tail": evidence.tail,
        "validity": evidence.validity,
    }
