from pathlib import Path

import spacy
import typer

from spacy_relval_plugin.settings import Settings

from ..corpus.docs import read_docbin
from ..errors import RelvalError
from ..evaluation.inspection import inspect_corpus
from ..pipeline.candidates.suggester import NearbyPairs


def inspect(
    data: list[Path] = typer.Argument(help=".spacy files, training data first, or their folder."),
    sentence_window: int = typer.Option(0, min=0, help="As the components' setting."),
    max_distance: int = typer.Option(
        Settings.max_distance, min=0, help="As the components' setting."
    ),
) -> None:
    """Show what a corpus holds and what is wrong with it, before training."""
    files = []
    for path in data:
        found = sorted(path.glob("*.spacy"), key=lambda f: ("train" not in f.name, f.name))
        if path.is_dir() and not found:
            raise RelvalError(f"{path}: no .spacy files; `spacy-relval convert` makes them")
        files += found or [path]
    vocab = spacy.blank("xx").vocab
    distinct = len({file.stem for file in files}) == len(files)
    parts = {file.stem if distinct else str(file): read_docbin(file, vocab) for file in files}
    print(inspect_corpus(parts, NearbyPairs(sentence_window, max_distance)))
