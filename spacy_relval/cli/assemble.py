from pathlib import Path

import typer

from ..outputs import PIPELINE, Output, guard
from ..pipeline.loading import use_gpu
from ..training.assembly import assemble_pipeline, assembled_parts, calibrate_and_save
from ._options import AIMED_PRECISION, GPU_ID


def assemble(
    training: Path = typer.Argument(help="Folder with ner, classifier and validator."),
    output: Path = typer.Argument(help="Where the pipeline goes."),
    dev: Path = typer.Option(help="The development .spacy file to calibrate on."),
    precision: float = AIMED_PRECISION,
    gpu_id: int = GPU_ID,
) -> None:
    """Join the trained components into one pipeline, and calibrate its validator."""
    guard([Output(output, PIPELINE)], [dev, *assembled_parts(training)])
    use_gpu(gpu_id)
    nlp = assemble_pipeline(training, training.resolve().name)
    calibrate_and_save(nlp, dev, output, precision or None)
