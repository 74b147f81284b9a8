import json
from pathlib import Path

import typer

from ..errors import RelvalError
from ..files import replacing, write_text
from ..workflow.compare import compare_runs, relation_tables
from ..workflow.loading import use_gpu
from ._options import GPU_ID


def compare(
    training: Path = typer.Argument(help="A folder that train or adapt wrote."),
    data: Path = typer.Argument(help="A gold .spacy file."),
    output: Path = typer.Option(..., "--output", "-o", help="The JSON; the plots go beside it."),
    before: Path | None = typer.Option(None, help="The training folder from before adaptation."),
    gpu_id: int = GPU_ID,
) -> None:
    """Score each relation with and without blanks, or before and after adaptation."""
    from ..scoring.plots import epoch_plots

    for folder in filter(None, (training, before)):
        if not (folder / "classifier/model-last").is_dir():
            raise RelvalError(f"{folder} holds no trained classifier; run the train step first")
    use_gpu(gpu_id)
    results = compare_runs(training, data, before)
    print(relation_tables(results))
    write_text(output, json.dumps(results, indent=1, ensure_ascii=False) + "\n")
    written = [output]
    if histories := {name: rows for name, rows in results["epochs"].items() if rows}:
        written.append(output.with_name(f"{output.stem}-epochs.png"))
        with replacing(written[-1]) as new:
            new.write_bytes(epoch_plots(histories))
    print(f"\nWrote {', '.join(map(str, written))}")
