import shlex
from pathlib import Path

import typer

from ..training.wheels import build_wheels


def package(
    pipeline: Path = typer.Argument(help="A saved pipeline's folder."),
    output: Path = typer.Argument(help="The folder for the wheels."),
) -> None:
    """Build a pipeline's wheel with `spacy package`, and put spacy-relval's own beside it."""
    wheels = build_wheels(pipeline, output)
    print(f"Install both by path: pip install {shlex.join(map(str, wheels))}")
