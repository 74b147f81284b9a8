"""Edges as CSV: for a spreadsheet, and for `neo4j-admin database import`."""

import csv
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

from .edges import Edge, nodes_of
from .visible import for_spreadsheet, on_one_line

Row = Sequence[Any]


def write_spreadsheet(edges: Sequence[Edge], path: Path) -> None:
    """One row an edge, with its best evidence. Excel needs the byte order mark to read UTF-8."""

    def rows() -> Iterator[Row]:
        yield (
            *("head", "label", "tail", "head_type", "tail_type", "count", "documents", "validity"),
            *("sentence", "document", "file", "head_start", "head_end", "tail_start", "tail_end"),
        )
        for edge in edges:
            best = edge.evidence[0]
            yield (
                *(edge.head.name, edge.label, edge.tail.name, edge.head.type, edge.tail.type),
                *(edge.count, edge.documents, edge.validity),
                *(best.sentence, best.document, best.file, *best.head, *best.tail),
            )

    _write(path, rows(), for_spreadsheet, "utf-8-sig")


def write_neo4j_nodes(edges: Sequence[Edge], path: Path) -> None:
    def rows() -> Iterator[Row]:
        yield "id:ID", "name", "type", ":LABEL"
        for node in nodes_of(edges):
            # A semicolon separates labels.
            labels = dict.fromkeys(["Entity", (node.type or "Entity").replace(";", "_")])
            yield node.id, node.name, node.type, ";".join(labels)

    _write(path, rows(), on_one_line, "utf-8")


def write_neo4j_relationships(edges: Sequence[Edge], path: Path) -> None:
    """The importer refuses line breaks in a field unless told otherwise, so there are none."""

    def rows() -> Iterator[Row]:
        yield (
            *(":START_ID", ":END_ID", ":TYPE"),
            *("count:int", "documents:int", "validity:double", "sentence", "evidence"),
        )
        for edge in edges:
            yield (
                *(edge.head.id, edge.tail.id, edge.label),
                *(edge.count, edge.documents, edge.validity),
                *(" ".join(edge.evidence[0].sentence.split()), edge.evidence_json()),
            )

    _write(path, rows(), on_one_line, "utf-8")


def _write(path: Path, rows: Iterable[Row], guard: Callable[[str], str], encoding: str) -> None:
    with path.open("w", encoding=encoding, newline="") as stream:
        csv.writer(stream).writerows(
            [guard(cell) if isinstance(cell, str) else cell for cell in row] for row in rows
        )
