"""Choosing a graph's file format, and writing it."""

from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path

from ..errors import RelvalError, check_choice
from ..files import replacing, write_bytes, write_text
from ..outputs import GRAPHML, PAGE, TABLE, TURTLE, Output
from .browser import to_html
from .edges import Edge
from .iris import check_base_iri
from .networks import to_graphml
from .rdf import to_rdflib
from .tables import neo4j_nodes, neo4j_relationships, spreadsheet

KINDS = {"graphml": GRAPHML, "turtle": TURTLE, "html": PAGE, "csv": TABLE, "neo4j": None}
SUFFIXES = {kind.suffixes[0]: name for name, kind in KINDS.items() if kind}
_NEO4J = {"nodes.csv": neo4j_nodes, "relationships.csv": neo4j_relationships}


def choose_format(path: Path, format: str | None) -> str:
    if format is not None:
        check_choice("format", format, KINDS)
        return format
    if path.suffix.lower() not in SUFFIXES:
        raise RelvalError(
            f"{path}: the name doesn't tell the format; end it in {', '.join(SUFFIXES)}, "
            f"or give a format: {', '.join(KINDS)}"
        )
    return SUFFIXES[path.suffix.lower()]


def graph_outputs(path: Path, format: str | None) -> list[Output]:
    if kind := KINDS[choose_format(path, format)]:
        return [Output(path, kind, path.suffix.lower() in kind.suffixes)]
    return [Output(path, None), *(Output(path / name, TABLE, False) for name in _NEO4J)]


def write(
    edges: Sequence[Edge], path: Path, format: str | None, base_iri: str, force: bool
) -> None:
    check_base_iri(base_iri)
    match choose_format(path, format):
        case "graphml":
            write_bytes(path, to_graphml(edges))
        case "turtle":
            write_bytes(path, to_rdflib(edges, base_iri).serialize(encoding="utf-8"))
        case "html":
            write_text(path, to_html(edges, path.stem, force))
        case "csv":
            write_bytes(path, spreadsheet(edges))
        case "neo4j":
            if path.exists() and not path.is_dir():
                raise RelvalError(f"{path} is a file, but the neo4j format needs a folder")
            # File by file: the folder may be Neo4j's own, with other files in it.
            with ExitStack() as both:
                for name, table in _NEO4J.items():
                    both.enter_context(replacing(path / name)).write_bytes(table(edges))
