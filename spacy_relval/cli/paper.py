from pathlib import Path

import typer

from ..corpus.split import PARTS
from ..files import write_json
from ..outputs import SCORES, Output, guard
from ..training.experiment import Experiment, paper_tables
from ._options import GPU_ID


def paper(
    corpus: Path = typer.Argument(help="Folder with train.spacy, dev.spacy and test.spacy."),
    training: Path = typer.Argument(help="Folder for the trained models."),
    output: Path = typer.Option(..., "--output", "-o", help="Where the JSON goes."),
    configs: Path = typer.Option(Path("configs/paper"), help="The recipe's preset."),
    runs: int = typer.Option(5, min=1, help="How many classifiers."),
    validators: int = typer.Option(5, min=1, help="How many validators."),
    epochs: int = typer.Option(5, min=1),
    encoder: str = typer.Option("", help="Hugging Face name or folder, if not the recipe's."),
    learn_rate: float = typer.Option(0.0, min=0, help="0 takes the recipe's."),
    sentences: int = typer.Option(0, min=0, help="Train on only so many; 0 takes all."),
    gpu_id: int = GPU_ID,
) -> None:
    """Repeat the experiment of Moreno, Doucet and Grau (2021), and print its tables."""
    experiment = Experiment(
        configs, corpus, training, runs, validators, epochs, encoder, learn_rate, sentences, gpu_id
    )
    parts = [corpus / f"{part}.spacy" for part in PARTS]
    guard([Output(output, SCORES), *experiment.outputs()], [*parts, configs, encoder])
    results = experiment.run()
    write_json(output, results)
    print(f"\n{paper_tables(results)}")
