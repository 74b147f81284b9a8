from pathlib import Path

import typer

from ..corpus.formats.choice import FORMAT_NAMES
from ..corpus.preparation import KNOWN, prepare_corpus
from ..files import listed
from ._options import NEGATIVE_LABEL


def prepare(
    corpus: str = typer.Argument(help=f"{', '.join(KNOWN)}, or your own file or folder."),
    output_dir: Path = typer.Argument(help="Where train.spacy, dev.spacy and test.spacy go."),
    assets: Path = typer.Option(Path("assets"), help="The folder that holds the corpora."),
    format: str = typer.Option("auto", help=f"Your own corpus's format: {FORMAT_NAMES}."),
    lang: str = typer.Option("en", help="The language, for spaCy's tokenizer."),
    seed: int = typer.Option(0, help="The seed for a part that has to be split off."),
    negative_label: list[str] = NEGATIVE_LABEL,
) -> None:
    """Convert a corpus to training, development and test DocBins."""
    prepare_corpus(corpus, output_dir, assets, format, lang, seed, listed(negative_label))
