from pathlib import Path

import typer

from ..training.optimization import MAX_LOSS, optimize_pipeline
from ._options import MODEL


def optimize(
    model: str = MODEL,
    output: Path = typer.Argument(help="Where the optimised pipeline goes."),
    dev: Path = typer.Option(help="A gold .spacy file on which the two are compared."),
    max_loss: float = typer.Option(MAX_LOSS, help="The points of F1 that it may lose."),
) -> None:
    """Export the relation components to ONNX Runtime with int8 weights, for speed on a CPU."""
    optimize_pipeline(model, output, dev, max_loss)
