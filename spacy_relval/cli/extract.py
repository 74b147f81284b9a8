import io
import sys
from contextlib import redirect_stderr
from pathlib import Path

import typer
from tqdm import tqdm

from ..corpus.text import read_texts
from ..errors import RelvalError
from ..files import STDIN
from ..workflow.extract import Extractor, add_zero_shot
from ..workflow.loading import configure_pipeline, load_pipeline, use_gpu
from ._options import GPU_ID, MODEL, OUTPUT, PRECISION, THRESHOLD, write_rows


def extract(
    model: str = MODEL,
    input: Path = typer.Argument(STDIN, help="A .txt, JSONL or Gigaword file, a folder, or -."),
    output: Path | None = OUTPUT,
    schema: str | None = typer.Option(None, help="Extract this schema's labels, zero-shot."),
    entailment_model: str | None = typer.Option(None, help="For --schema: a name or a folder."),
    rejected: bool = typer.Option(False, "--rejected", help="Also write rejected triplets."),
    threshold: float | None = THRESHOLD,
    precision: float | None = PRECISION,
    mentions: str | None = typer.Option(None, help="ents, noun_chunks or a span group's key."),
    type_map: list[str] = typer.Option([], help="FOUND=KNOWN, as in PERSON=Peop. Repeatable."),
    keep_going: bool = typer.Option(False, "--keep-going", help="Pass over broken records."),
    gpu_id: int = GPU_ID,
) -> None:
    """Find the triplets in raw text."""
    if not all("=" in entry for entry in type_map):
        raise RelvalError("--type-map takes FOUND=KNOWN, as in PERSON=Peop")
    failures = 0

    def report(error: RelvalError) -> None:
        nonlocal failures
        failures += 1
        tqdm.write(f"Error: {error}", file=sys.stderr)

    texts = read_texts(input, on_error=report if keep_going else None)
    use_gpu(gpu_id)
    nlp = load_pipeline(model)
    if schema:
        add_zero_shot(nlp, schema, entailment_model)
    types = dict(entry.split("=", 1) for entry in type_map)
    configure_pipeline(nlp, threshold, precision, types, mentions)
    extractor = Extractor(nlp, rejected)

    total = None
    if (input.is_file() or input.is_dir()) and not keep_going:
        with redirect_stderr(io.StringIO()):  # a broken record should not wait for hours of work
            total = sum(1 for _ in map(extractor.check, read_texts(input)))
    rows = extractor.rows(texts, report)
    write_rows(tqdm(rows, total=total, unit="doc", disable=output is None), output)
    if failures:
        raise RelvalError(f"{failures} documents failed; the others were written")
