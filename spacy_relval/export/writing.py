"""Choosing a graph's file format, and writing it."""

from collections.abc import Sequence
from pathlib import Path

from ..errors import RelvalError, check_choice
from ..files import replacing, write_text
from . import tables
from .browser import to_html
from .edges import Edge
from .iris import check_base_iri
from .networks import write_graphml
from .rdf import to_rdflib

FORMATS = ("graphml", "turtle", "html", "csv", "neo4j")
SUFFIXES = {".graphml": "graphml", ".ttl": "turtle", ".html": "html", ".csv": "csv"}


def choose_format(path: Path, format: str | None) -> str:
    if format is not None:
        check_choice("format", format, FORMATS)
        return format
    if path.suffix.lower() not in SUFFIXES:
        raise RelvalError(
            f"{path}: the name doesn't tell the format; end it in {', '.join(SUFFIXES)}, "
            f"or give a format: {', '.join(FORMATS)}"
        )
    return SUFFIXES[path.suffix.lower()]


def write(
    edges: Sequence[Edge], path: Path, format: str | None, base_iri: str, force: bool
) -> None:
    check_base_iri(base_iri)
    match choose_format(path, format):
        case "graphml":
            with replacing(path) as new:
                write_graphml(edges, new)
        case "turtle":
            with replacing(path) as new:
                new.write_bytes(to_rdflib(edges, base_iri).serialize(encoding="utf-8"))
        case "html":
            write_text(path, to_html(edges, path.stem, force))
        case "csv":
            with replacing(path) as new:
                tables.write_spreadsheet(edges, new)
        case "neo4j":
            if path.exists() and not path.is_dir():
                raise RelvalError(f"{path} is a file, but the neo4j format needs a folder")
            # File by file: the folder may be Neo4j's own, with other files in it.
            with (
                replacing(path / "nodes.csv") as nodes,
                replacing(path / "relationships.csv") as relationships,
            ):
                tables.write_neo4j_nodes(edges, nodes)
                tables.write_neo4j_relationships(edges, relationships)
