"""Edges as CSV: for a spreadsheet, and for `neo4j-admin database import`."""

import csv
import io
import json
from collections.abc import Callable, Iterable, Sequence
from typing import Any

from .edges import Edge, nodes_of
from .visible import for_spreadsheet, on_one_line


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


def neo4j_nodes(edges: Sequence[Edge]) -> bytes:
    rows = []
    for node in nodes_of(edges):
        # A semicolon separates labels.
        labels = dict.fromkeys(["Entity", (node.type or "Entity").replace(";", "_")])
        rows.append((node.id, node.name, node.type, ";".join(labels)))
    return _csv("id:ID,name,type,:LABEL", rows, on_one_line).encode()


def neo4j_relationships(edges: Sequence[Edge]) -> bytes:
    """The importer refuses line breaks in a field unless told otherwise, so there are none."""
    header = ":START_ID,:END_ID,:TYPE,count:int,documents:int,validity:double,sentence,evidence"
    rows = (
        (
            *(edge.head.id, edge.tail.id, edge.label, edge.count, edge.documents, edge.validity),
            " ".join(edge.evidence[0].sentence.split()),
            json.dumps(list(map(vars, edge.evidence)), ensure_ascii=False),
        )
        for edge in edges
    )
    return _csv(header, rows, on_one_line).encode()


def _csv(header: str, rows: Iterable[Sequence[Any]], guard: Callable[[str], str]) -> str:
    csv.writer(stream := io.StringIO()).writerows(
        [guard(cell) if isinstance(cell, str) else cell for cell in row] for row in rows
    )
    return f"{header}\r\n{stream.getvalue()}"
