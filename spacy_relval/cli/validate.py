from pathlib import Path

import typer
from tqdm import tqdm

from ..corpus.fields import read_rows
from ..schema import load_schema
from ..sharding.shards import cut
from ..workflow.loading import located
from ..workflow.validate import ROWS_PER_SHARD, ValidateJob
from ._options import (
    GPU_ID,
    OUTPUT,
    PRECISION,
    RAY,
    RAY_ADDRESS,
    THRESHOLD,
    WORKERS,
    cluster,
    shards_for,
    write_rows,
)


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
    ray: bool = RAY,
    ray_address: str | None = RAY_ADDRESS,
    workers: int = WORKERS,
) -> None:
    """Check whether each text states the triplets given with it."""
    on_ray = cluster(ray, ray_address, workers, gpu_id)
    templates = load_schema(schema).to_json() if schema else None
    gpu_id = min(gpu_id, 0) if on_ray else gpu_id
    job = ValidateJob(templates, located(model), threshold, precision, gpu_id)
    work = None if on_ray else job.start()
    with shards_for(output, on_ray) as shards:
        results = shards.run(job, cut(read_rows(input), lambda _: 1, ROWS_PER_SHARD), work)
        rows = (row for result in results for row in result)
        write_rows(tqdm(rows, unit="doc", delay=2, disable=output is None), output)
