from pathlib import Path

import typer
from tqdm import tqdm

from ..corpus.fields import read_rows
from ..errors import RelvalError
from ..workflow.loading import use_gpu
from ..workflow.validate import RowValidator
from ._options import GPU_ID, OUTPUT, PRECISION, THRESHOLD, write_rows


def validate(
    input: Path = typer.Argument(help="Native JSONL with triplets, or - for standard input."),
    output: Path | None = OUTPUT,
    schema: Path | None = typer.Option(None, help="JSON or YAML file with templates and types."),
    model: str | None = typer.Option(
        None, help="A pipeline with a validator, or an entailment model's name or folder."
    ),
    threshold: float | None = THRESHOLD,
    precision: float | None = PRECISION,
    gpu_id: int = GPU_ID,
) -> None:
    """Check whether each text states the triplets given with it."""
    use_gpu(gpu_id)
    validator = RowValidator(schema, model, threshold)
    if precision is not None:
        if validator.saved is None or threshold is not None:
            raise RelvalError("--precision needs a calibrated --model, and no --threshold")
        validator.threshold = validator.saved.calibration.threshold_for(precision)
    rows = validator.rows(read_rows(input))
    write_rows(tqdm(rows, unit="doc", delay=2, disable=output is None), output)
