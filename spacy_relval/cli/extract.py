import io
import sys
from collections.abc import Iterator
from contextlib import redirect_stderr
from pathlib import Path
from typing import Any

import typer
from tqdm import tqdm

from ..corpus.raw_text.files import read_texts
from ..errors import BadDocumentError, RelvalError
from ..files import STDIN, display_name
from ..inference.extraction import ExtractJob, as_shards
from ..inference.output import write_results
from ..inference.summary import Summary
from ..outputs import RESULTS, Output, guard
from ..pipeline.loading import located
from ..schema.labels import load_schema
from ..sharding.shards import Shards
from ._options import (
    GPU_ID,
    MODEL,
    OUTPUT,
    PRECISION,
    RAY,
    RAY_ADDRESS,
    THRESHOLD,
    WORKERS,
    cluster,
    needs,
)


def extract(
    model: str = MODEL,
    input: Path = typer.Argument(STDIN, help="A .txt, JSONL or Gigaword file, a folder, or -."),
    output: Path | None = OUTPUT,
    schema: str | None = typer.Option(None, help="Extract this schema's labels, zero-shot."),
    entailment_model: str | None = typer.Option(None, help="For --schema: a name or a folder."),
    examples: str | None = typer.Option(None, help="Extract by these few labelled texts."),
    encoder: str | None = typer.Option(None, help="For --examples: a name or a folder."),
    rejected: bool = typer.Option(False, "--rejected", help="Also write rejected triplets."),
    threshold: float | None = THRESHOLD,
    precision: float | None = PRECISION,
    mentions: str | None = typer.Option(None, help="ents, noun_chunks or a span group's key."),
    type_map: list[str] = typer.Option([], help="FOUND=KNOWN, as in PERSON=Peop. Repeatable."),
    keep_going: bool = typer.Option(False, "--keep-going", help="Pass over broken records."),
    gpu_id: int = GPU_ID,
    ray: bool = RAY,
    ray_address: str | None = RAY_ADDRESS,
    workers: int = WORKERS,
) -> None:
    """Find the triplets in raw text."""
    if not all("=" in entry for entry in type_map):
        raise RelvalError("--type-map takes FOUND=KNOWN, as in PERSON=Peop")
    needs("--entailment-model", entailment_model, "--schema", schema)
    needs("--encoder", encoder, "--examples", examples)
    guard([Output(output, RESULTS)], [input, model, schema, entailment_model, examples, encoder])
    on_ray, gpu_id = cluster(ray, ray_address, workers, gpu_id)
    summary, failures = Summary(), 0
    job = ExtractJob(
        model=located(model) or model,
        schema=load_schema(schema).to_json() if schema else None,
        entailment_model=located(entailment_model),
        examples=located(examples),
        encoder=located(encoder),
        keep_rejected=rejected,
        threshold=threshold,
        precision=precision,
        mentions=mentions,
        type_map=dict(entry.split("=", 1) for entry in type_map),
        gpu_id=gpu_id,
    )

    if job.schema == []:
        raise RelvalError(f"{schema} has no labels, so nothing could be found")

    def stop_if_broken(error: RelvalError) -> None:
        if not keep_going and not isinstance(error, BadDocumentError):
            raise error

    def report(error: RelvalError) -> None:
        nonlocal failures
        stop_if_broken(error)
        failures += 1
        tqdm.write(f"Error: {error}", file=sys.stderr)

    texts = read_texts(input, on_error=report)
    extractor, total = None if on_ray else job.start(), None
    if extractor and (input.is_file() or input.is_dir()) and not keep_going:
        with redirect_stderr(io.StringIO()):  # a broken record should not wait for hours of work
            total = sum(1 for _ in map(extractor.check, read_texts(input, on_error=stop_if_broken)))

    def rows(shards: Shards) -> Iterator[dict[str, Any]]:
        has_text = False
        for result in shards.run(job, as_shards(texts), extractor):
            for message in result["failures"]:
                report(BadDocumentError(message))
            summary.add_json(result["summary"])
            has_text = has_text or any(row["text"].strip() for row in result["rows"])
            yield from result["rows"]
        if not has_text:
            shards.remove()
            cause = (
                "No document could be read" if failures else f"{display_name(input)} has no text"
            )
            raise RelvalError(f"{cause}, so nothing was written")
        summary.check_given_types()

    write_results(rows, output, on_ray, total)
    print(summary, file=sys.stderr)
    if failures:
        raise RelvalError(f"{failures} of the documents failed; the others were written")
