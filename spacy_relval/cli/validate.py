import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import typer
from spacy.util import minibatch

from ..corpus.parsing.fields import read_rows
from ..errors import RelvalError
from ..files import display_name
from ..inference.output import write_results
from ..inference.summary import Summary
from ..inference.validation import ROWS_PER_SHARD, ValidateJob
from ..outputs import RESULTS, Output, guard
from ..pipeline.loading import located
from ..schema.labels import load_schema
from ..sharding.shards import Shards
from ._options import GPU_ID, OUTPUT, PRECISION, RAY, RAY_ADDRESS, THRESHOLD, WORKERS, cluster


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
    guard([Output(output, RESULTS)], [input, schema, model])
    on_ray, gpu_id = cluster(ray, ray_address, workers, gpu_id)
    templates = load_schema(schema).to_json() if schema else None
    job = ValidateJob(templates, located(model), threshold, precision, gpu_id)
    work, summary = None if on_ray else job.start(), Summary()

    def rows(shards: Shards) -> Iterator[dict[str, Any]]:
        for result in shards.run(job, minibatch(read_rows(input), ROWS_PER_SHARD), work):
            summary.add_json(result["summary"])
            yield from result["rows"]
        if not summary.documents:
            raise RelvalError(f"{display_name(input)} holds no rows, so nothing was written")

    write_results(rows, output, on_ray)
    print(summary, file=sys.stderr)
