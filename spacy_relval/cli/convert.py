from pathlib import Path

import typer

from ..corpus.conversion import read_label_names, write_corpus
from ..corpus.formats.choice import FORMAT_NAMES, choose_format
from ..corpus.load import load, read_places
from ..files import listed
from ..outputs import DOCBIN, Output, guard


def convert(
    input: Path = typer.Argument(help="A file or folder of annotations, or - for standard input."),
    output: Path = typer.Argument(help="The .spacy file to write."),
    format: str = typer.Option("auto", help=f"{FORMAT_NAMES}. A .jsonl file needs none."),
    negative_label: list[str] = typer.Option(
        [], help="A label that means no relation. Repeat it, or use commas."
    ),
    default_label: str = typer.Option("", help="The label for relations that have none."),
    label_names: Path | None = typer.Option(None, help="A JSON object that renames labels."),
    part: str | None = typer.Option(None, help="train, dev or test, of a file that has all three."),
    dev: Path | None = typer.Option(None, help="Split off a development part into this file."),
    dev_share: float = typer.Option(0.1, help="The share of the records that --dev takes."),
    seed: int = typer.Option(0, help="The seed of that split."),
    lang: str = typer.Option("en", help="The language, for spaCy's tokenizer."),
) -> None:
    """Convert annotations to a DocBin."""
    chosen = choose_format(format, input)
    guard([Output(output, DOCBIN), Output(dev, DOCBIN)], [*read_places(input, chosen), label_names])
    names = {**(read_label_names(label_names) if label_names else {}), "": default_label.strip()}
    corpus = load(input, chosen, listed(negative_label), names, part)
    for line in corpus.report + write_corpus(corpus, output, lang, dev, dev_share, seed):
        typer.echo(line)
