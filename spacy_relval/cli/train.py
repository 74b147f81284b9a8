from pathlib import Path

import typer

from ..errors import check_choice
from ..workflow.train import COMPONENTS, find_config, train_component
from ._options import GPU_ID


def train(
    corpus: Path = typer.Argument(help="Folder with train.spacy and dev.spacy."),
    output: Path = typer.Argument(help="Folder that gets one folder for each component."),
    only: list[str] = typer.Option([], help="ner, classifier or validator. Repeatable."),
    configs: Path = typer.Option(Path("configs"), help="The project's configs folder."),
    preset: str = typer.Option("default", help="default, accurate, or another folder in configs."),
    encoder: str = typer.Option("", help="Hugging Face name or folder, if not the configs' own."),
    validator_encoder: str = typer.Option("", help="The validator's, if it differs."),
    schema: str = typer.Option("", help="JSON or YAML file with templates and types."),
    lang: str = typer.Option("en", help="spaCy's language code."),
    seed: int = typer.Option(0),
    max_steps: int = typer.Option(0, min=0, help="0 fits the steps to the corpus."),
    gpu_id: int = GPU_ID,
) -> None:
    """Run `spacy train` for each component, with settings fitted to the corpus."""
    for component in only:
        check_choice("--only", component, COMPONENTS)
    for component in only or COMPONENTS:
        overrides: dict[str, str | int] = {"nlp.lang": lang, "system.seed": seed}
        if schema and component != "ner":
            overrides[f"components.relation_{component}.schema"] = schema
        train_component(
            find_config(configs, preset, component),
            corpus,
            output / component,
            encoder=(component == "validator" and validator_encoder) or encoder,
            max_steps=max_steps,
            gpu_id=gpu_id,
            overrides=overrides,
        )
