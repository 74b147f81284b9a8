from pathlib import Path

import typer

from ..training.adaptation import Adaptation
from ..training.template import project_root
from ._options import AIMED_PRECISION, GPU_ID


def adapt(
    pipeline: Path = typer.Argument(help="A trained pipeline's folder."),
    corpus: Path = typer.Argument(
        help="Folder with the second corpus's train.spacy and dev.spacy."
    ),
    output: Path = typer.Argument(help="The adapted pipeline goes to OUTPUT/pipeline."),
    earlier: Path | None = typer.Option(None, help="The first corpus's folder, to rehearse."),
    rehearsal: float = typer.Option(0.3, min=0, help="Earlier texts for each new one."),
    configs: Path | None = typer.Option(None, help="A configs folder, if not the shipped one."),
    preset: str = typer.Option("default", help="A folder in configs, if not the pipeline's own."),
    precision: float = AIMED_PRECISION,
    seed: int = typer.Option(0),
    max_steps: int = typer.Option(0, min=0, help="0 fits the steps to the corpus."),
    gpu_id: int = GPU_ID,
) -> None:
    """Go on training a pipeline on a second corpus, which may have new labels."""
    configs = configs or project_root() / "configs"
    adaptation = Adaptation(
        pipeline, corpus, output, configs, preset, earlier, rehearsal, seed, max_steps, gpu_id
    )
    adaptation.run(precision or None)
