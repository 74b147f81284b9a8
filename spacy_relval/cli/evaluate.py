from pathlib import Path

import typer

from ..corpus.docs import read_docbin
from ..evaluation.runs import evaluate_pipeline
from ..evaluation.tables import summary
from ..files import is_stream, write_bytes, write_json, write_text
from ..outputs import PAGE, PLOTS, SCORES, Output, guard
from ..pipeline.loading import load_pipeline, use_gpu
from ..pipeline.pipes import configure_pipeline
from ._options import GPU_ID, MODEL, PRECISION, THRESHOLD


def evaluate(
    model: str = MODEL,
    data: Path = typer.Argument(help="A gold .spacy file."),
    output: Path | None = typer.Option(None, "--output", "-o", help="Where the JSON goes."),
    report: Path | None = typer.Option(None, help="The HTML report. Default: beside the JSON."),
    plots: Path | None = typer.Option(None, help="The plots, a PNG. Default: beside the JSON."),
    threshold: float | None = THRESHOLD,
    precision: float | None = PRECISION,
    gpu_id: int = GPU_ID,
) -> None:
    """Score a pipeline before and after validation, with gold mentions and from raw text."""
    from ..evaluation.plots import validator_plots
    from ..evaluation.report import report_page

    outputs = [Output(output, SCORES), Output(report, PAGE), Output(plots, PLOTS)]
    if output and output.suffix.lower() == ".json" and not is_stream(output):
        for i, suffix in ((1, ".html"), (2, ".png")):
            if outputs[i].path is None:
                outputs[i] = Output(output.with_suffix(suffix), outputs[i].kind, output.exists())
    guard(outputs, [model, data])
    report, plots = outputs[1].path, outputs[2].path
    use_gpu(gpu_id)
    nlp = load_pipeline(model)
    configure_pipeline(nlp, threshold, precision)
    metrics, run = evaluate_pipeline(nlp, read_docbin(data, nlp.vocab))
    print(summary(metrics))

    if output:
        write_json(output, metrics)
    image = validator_plots(run) if run.validates and (plots or report) else None
    if plots and image:
        write_bytes(plots, image)
    if report:
        write_text(report, report_page(f"{model} on {data.name}", metrics, run, image))
    if written := [str(path) for path in (output, report, image and plots) if path]:
        print(f"\nWrote {', '.join(written)}")
