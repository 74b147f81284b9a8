"""Edges as CSV: for a spreadsheet, and for `neo4j-admin database import`."""

import csv
import io
import json
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Any

from ..errors import RelvalError
from ..files import replacing
from .edges import Edge, nodes_of
from .visible import for_spreadsheet, on_one_line

NEO4J_FILES = ("nodes.csv", "relationships.csv")


def spreadsheet(edges: Sequence[Edge]) -> bytes:
    """One row an edge, with its best evidence. Excel needs the byte order mark to read UTF-8."""
    header = (
        "head,label,tail,head_type,tail_type,count,documents,validity,"
        "sentence,document,file,head_start,head_end,tail_start,tail_end"
    )
    rows = (
        (
            *(edge.head.name, edge.label, edge.tail.name, edge.head.type, edge.tail.type),
            *(edge.count, edge.documents, edge.validity),
            *(best.sentence, best.document, best.file, *best.head, *best.tail),
        )
        for edge in edges
        for best in edge.evidence[:1]
    )
    return _csv(header, rows, for_spreadsheet).encode("utf-8-sig")


def write_neo4j(edges: Sequence[Edge], folder: Path) -> None:
    """The importer refuses line breaks in a field unless told otherwise, so there are none."""
    if folder.exists() and not folder.is_dir():
        raise RelvalError(f"{folder} is a file, but the neo4j format needs a folder")
    nodes = []
    for node in nodes_of(edges):
        # A semicolon separates labels.
        labels = dict.fromkeys(["Entity", (node.type or "Entity").replace(";", "_")])
        nodes.append((node.id, node.name, node.type, ";".join(labels)))
    header = ":START_ID,:END_ID,:TYPE,count:int,documents:int,validity:double,sentence,evidence"
    rows = (
        (
            *(edge.head.id, edge.tail.id, edge.label, edge.count, edge.documents, edge.validity),
            " ".join(edge.evidence[0].sentence.split()),
            json.dumps(list(map(vars, edge.evidence)), ensure_ascii=False),
        )
        for edge in edges
    )
    # File by file: the folder may be Neo4j's own, with other files in it.
    with replacing(folder / NEO4J_FILES[0]) as one, replacing(folder / NEO4J_FILES[1]) as other:
        one.write_bytes(_csv("id:ID,name,type,:LABEL", nodes, on_one_line).encode())
        other.write_bytes(_csv(header, rows, on_one_line).encode())


def _csv(header: str, rows: Iterable[Sequence[Any]], guard: Callable[[str], str]) -> str:
    csv.writer(stream := io.StringIO()).writerows(
        [guard(cell) if isinstance(cell, str) else cell for cell in row] for row in rows
    )
    return f"{header}\r\n{stream.getvalue()}"
