from pathlib import Path

import typer


def train(
    component: str = typer.Argument(help="ner, classifier or validator."),
    corpus: Path = typer.Argument(help="Folder with train.spacy and dev.spacy."),
    output: Path = typer.Argument(help="Folder for model-best and model-last."),
    configs: Path = typer.Option(Path("configs"), help="The project's configs folder."),
    preset: str = typer.Option("default", help="default, accurate, or another folder in configs."),
    encoder: str = typer.Option("", help="Hugging Face name or folder, if not the config's."),
    schema: str = typer.Option("", help="JSON or YAML file with templates and types."),
    lang: str = typer.Option("en", help="spaCy's language code."),
    seed: int = typer.Option(0),
    max_steps: int = typer.Option(0, min=0, help="0 fits the steps to the corpus."),
    gpu_id: int = typer.Option(-1, help="-1 is the CPU."),
) -> None:
    """Run `spacy train` for one component, with settings fitted to the corpus."""
    from ..errors import check_choice
    from ..workflow.train import find_config, train_component

    check_choice("COMPONENT", component, ("ner", "classifier", "validator"))
    overrides: dict[str, str | int] = {"nlp.lang": lang, "system.seed": seed}
    if schema and component != "ner":
        overrides[f"components.relation_{component}.schema"] = schema
    train_component(
        find_config(configs, preset, component),
        corpus,
        output,
        encoder=encoder,
        max_steps=max_steps,
        gpu_id=gpu_id,
        overrides=overrides,
    )
