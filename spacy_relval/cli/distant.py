import sys
from pathlib import Path
from typing import Any

import typer

from ..corpus.folder import SHARDS, check_source
from ..corpus.preparation import find_text
from ..distant.corpus import DistantSettings, Labelling, distant_outputs, with_schema
from ..distant.parser import DEFAULT_PARSER, check_parser
from ..distant.seeds.load import load_seeds
from ..files import listed
from ..inference.validation import ValidateJob
from ..outputs import guard
from ..pipeline.loading import located
from ..schema.labels import load_schema
from ..sharding.shards import Shards
from ._options import ASSETS, GPU_ID, RAY, RAY_ADDRESS, TEXT, WORKERS, cluster, needs

_DEFAULT = DistantSettings()


def distant(
    text: str = TEXT,
    output: Path = typer.Argument(help="Folder for train.spacy, dev.spacy and test.spacy."),
    seeds: list[str] = typer.Option(
        help="A CSV or TSV of head, tail and label; a JSON file of word lists; wordnet or "
        "haspartkb, or their paths; or the shipped lists, attributes and parts. Repeatable."
    ),
    max_distance: int = typer.Option(_DEFAULT.max_distance, help="Tokens between two mentions."),
    max_words: int = typer.Option(_DEFAULT.max_words, help="Words in a sentence."),
    per_pair: int = typer.Option(_DEFAULT.per_pair, help="Sentences for one pair; 0: no cap."),
    per_label: int = typer.Option(_DEFAULT.per_label, help="Triplets for one label; 0: no cap."),
    negatives: float = typer.Option(
        _DEFAULT.negatives, help="Sentences without a label for each labelled one."
    ),
    split: str = typer.Option(
        _DEFAULT.split, help="pairs: no pair is in two parts. shuffle: sentences at random."
    ),
    labels: str = typer.Option(
        _DEFAULT.labels, help="stated: by the wording. matched: every match, and no negatives."
    ),
    validate: bool = typer.Option(False, help="Discard labels that a zero-shot validator rejects."),
    schema: str = typer.Option("", help="The labels' templates, for --validate and for training."),
    entailment_model: str | None = typer.Option(None, help="For --validate: a name or a folder."),
    after: Path | None = typer.Option(None, help="An earlier corpus whose split to keep to."),
    annotated: list[str] = typer.Option([], help="Native JSONL to train on as well. Repeatable."),
    parser: str = typer.Option(DEFAULT_PARSER, help="The pipeline that tags and parses."),
    assets: Path | None = ASSETS,
    seed: int = typer.Option(_DEFAULT.seed, help="For sampling and the split."),
    gpu_id: int = GPU_ID,
    ray: bool = RAY,
    ray_address: str | None = RAY_ADDRESS,
    workers: int = WORKERS,
) -> None:
    """Label raw text with seed pairs and word lists."""
    given: Any = max_distance, max_words, per_pair, per_label, negatives, split, labels, seed
    settings = DistantSettings(*given)  # it checks them
    needs("--entailment-model", entailment_model, "--validate", validate)
    source = find_text(text, assets)
    extra = [Path(name) for name in listed(annotated)]
    inputs = [source, *extra, *listed(seeds), schema, entailment_model, parser, after]
    guard(distant_outputs(output), inputs)
    check_source(output, source)
    if extra and settings.takes_every_match:
        print("--labels matched is the thesis's protocol, so the annotated texts are left out")
    on_ray, gpu_id = cluster(ray, ray_address, workers, gpu_id)
    check_parser(parser)
    loaded = load_seeds(seeds, assets)
    for name, count in loaded.counts.items():
        print(f"Seeds from {name}: {count}", flush=True)
    templates = with_schema(loaded, load_schema(schema or []))
    check = ValidateJob(templates, located(entailment_model), gpu_id=gpu_id) if validate else None
    job = Labelling(source, output, loaded, templates, settings, Shards(output / SHARDS, on_ray))
    job.run(located(parser) or parser, check, after, extra)
    print(f"\n{job.tally}\n\nWrote {output}")
    for part, counts in job.tally.parts.items():
        if not counts["triplets"]:
            print(f"Warning: {part} has no triplets: too few pairs matched", file=sys.stderr)
