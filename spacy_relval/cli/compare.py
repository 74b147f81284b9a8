from pathlib import Path

import typer

from ..errors import RelvalError
from ..evaluation.tables import score_text
from ..files import write_bytes, write_json
from ..outputs import PLOTS, SCORES, Output, guard
from ..pipeline.loading import use_gpu
from ..training.comparison import compare_runs
from ._options import GPU_ID


def compare(
    training: Path = typer.Argument(help="A folder that train or adapt wrote."),
    data: Path = typer.Argument(help="A gold .spacy file."),
    output: Path = typer.Option(..., "--output", "-o", help="The JSON; the plots go beside it."),
    before: Path | None = typer.Option(None, help="The training folder from before adaptation."),
    gpu_id: int = GPU_ID,
) -> None:
    """Score each relation with and without blanks, or before and after adaptation."""
    from ..evaluation.plots import epoch_plots

    plots = output.with_name(f"{output.stem}-epochs.png")
    models = [each for folder in (training, before) if folder for each in folder.glob("*/")]
    guard([Output(output, SCORES), Output(plots, PLOTS, output.exists())], [data, *models])
    for folder in filter(None, (training, before)):
        if not (folder / "classifier/model-last").is_dir():
            raise RelvalError(f"{folder} holds no trained classifier; run the train step first")
    use_gpu(gpu_id)
    results = compare_runs(training, data, before)
    for name, scores in results["test"].items():
        print(score_text({name: scores}), end="\n\n")
    write_json(output, results)
    written = [output]
    if histories := {name: rows for name, rows in results["epochs"].items() if rows}:
        written.append(plots)
        write_bytes(plots, epoch_plots(histories))
    print(f"Wrote {', '.join(map(str, written))}")
