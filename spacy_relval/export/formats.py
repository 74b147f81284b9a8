"""Choosing a graph's file format."""

from pathlib import Path

from ..errors import RelvalError, check_choice
from ..outputs import GRAPHML, PAGE, TABLE, TURTLE, Output
from .tables import NEO4J_FILES

KINDS = {"graphml": GRAPHML, "turtle": TURTLE, "html": PAGE, "csv": TABLE, "neo4j": None}
SUFFIXES = {kind.suffixes[0]: name for name, kind in KINDS.items() if kind}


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
    return [Output(path, None), *(Output(path / name, TABLE, False) for name in NEO4J_FILES)]
