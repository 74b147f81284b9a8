from pathlib import Path

import typer

from ..outputs import PIPELINE, Output, guard
from ..pipeline.loading import load_pipeline, use_gpu
from ..training.assembly import calibrate_and_save
from ._options import GPU_ID, MODEL


def calibrate(
    model: str = MODEL,
    dev: Path = typer.Argument(help="A gold .spacy file that the model was not trained on."),
    output: Path = typer.Option(..., "--output", "-o", help="Where the pipeline goes."),
    precision: float | None = typer.Option(None, help="The precision to aim for, not best F1."),
    gpu_id: int = GPU_ID,
) -> None:
    """Fit a validator's probabilities and threshold on development data."""
    in_place = Path(model).resolve() == output.resolve()
    guard([Output(output, PIPELINE)], [dev, None if in_place else model])
    use_gpu(gpu_id)
    calibrate_and_save(load_pipeline(model), dev, output, precision)
