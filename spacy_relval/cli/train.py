import shutil
from pathlib import Path

import typer

from ..corpus.folder import MENTIONS, read_report
from ..errors import check_choice
from ..outputs import PIPELINE, Output, guard
from ..training.presets import fit_preset, load_preset
from ..training.trainer import (
    BLANKS,
    COMPONENT,
    COMPONENTS,
    CONFIG,
    WITHOUT_BLANKS,
    corpus_settings,
    fit_config,
    save_config,
    take_mention_finder,
    train_component,
)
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
    blanks: int = typer.Option(
        0, help="If not 0: start from OUTPUT/blanks, and train a classifier without, to compare."
    ),
    seed: int = typer.Option(0),
    max_steps: int = typer.Option(0, min=0, help="0 fits the steps to the corpus."),
    gpu_id: int = GPU_ID,
    only_configs: bool = typer.Option(
        False, "--only-configs", help="Write OUTPUT/COMPONENT.cfg for `spacy train`, and stop."
    ),
) -> None:
    """Train each component, with a config that is fitted to the corpus."""
    for component in only:
        check_choice("--only", component, COMPONENTS)
    has_finder = read_report(corpus) is not None
    pretrained = str(output / BLANKS) if blanks else ""
    jobs = [
        (each, output / each, (each == "validator" and validator_encoder) or pretrained or encoder)
        for each in only or COMPONENTS
        if each != "ner" or not has_finder
    ]
    folders = sorted({*(folder for _, folder, _ in jobs), output / WITHOUT_BLANKS})
    outputs = [Output(each, COMPONENT) for each in folders]
    outputs += [Output(each.with_suffix(".cfg"), CONFIG) for each in folders if only_configs]
    guard(
        [*outputs, Output(output / MENTIONS, PIPELINE)],
        [corpus / "train.spacy", corpus / "dev.spacy", configs, encoder, validator_encoder, schema],
    )
    if blanks and "classifier" in (only or COMPONENTS):
        jobs.append(("classifier", output / WITHOUT_BLANKS, encoder))
    for component, folder, start in jobs:
        overrides = {"nlp.lang": lang, "system.seed": seed, **corpus_settings(corpus, component)}
        if schema and component != "ner":
            overrides[f"components.relation_{component}.schema"] = schema
        config = fit_config(
            load_preset(configs, fit_preset(preset, corpus), component),
            corpus,
            encoder=start,
            max_steps=max_steps,
            overrides=overrides | {"schedule.preset": preset},
        )
        if not only_configs:
            train_component(config, folder, gpu_id)
        elif config:
            save_config(config, folder.with_suffix(".cfg"))
            print(f"Wrote {folder.with_suffix('.cfg')}")
    if only_configs:
        return
    take_mention_finder(corpus, output)
    if not blanks:
        shutil.rmtree(output / WITHOUT_BLANKS, ignore_errors=True)
