from pathlib import Path

import typer

from ..corpus.docs import blank_pipeline, write_parts
from ..corpus.formats.choice import FORMAT_NAMES, choose_format
from ..corpus.load import load, read_label_names, read_places
from ..corpus.split import split_off
from ..errors import RelvalError
from ..files import listed
from ..outputs import DOCBIN, Output, guard
from ._options import NEGATIVE_LABEL


def convert(
    input: Path = typer.Argument(help="A file or folder of annotations, or - for standard input."),
    output: Path = typer.Argument(help="The .spacy file to write."),
    format: str = typer.Option("auto", help=f"{FORMAT_NAMES}. A .jsonl file needs none."),
    negative_label: list[str] = NEGATIVE_LABEL,
    default_label: str = typer.Option("", help="The label for relations that have none."),
    label_names: Path | None = typer.Option(None, help="A JSON object that renames labels."),
    part: str | None = typer.Option(None, help="train, dev or test, of a file that has all three."),
    dev: Path | None = typer.Option(None, help="Split off a development part into this file."),
    dev_share: float = typer.Option(0.1, help="The share of the records that --dev takes."),
    seed: int = typer.Option(0, help="The seed of that split."),
    lang: str = typer.Option("en", help="The language, for spaCy's tokenizer."),
) -> None:
    """Convert annotations to a DocBin."""
    if not 0 < dev_share < 1:
        raise RelvalError(f"--dev-share is {dev_share}, but must lie between 0 and 1")
    nlp, chosen = blank_pipeline(lang), choose_format(format, input)
    guard([Output(output, DOCBIN), Output(dev, DOCBIN)], [*read_places(input, chosen), label_names])
    names = {**(read_label_names(label_names) if label_names else {}), "": default_label.strip()}
    corpus = load(input, chosen, listed(negative_label), names, part)
    files = {output: corpus.records}
    if dev is not None:
        files[output], files[dev] = split_off(corpus.records, dev_share, seed)
    print(*corpus.report, sep="\n")
    write_parts(nlp, files)
    if len(parts := dict.fromkeys(r.part for r in corpus.records if r.part)) > 1:
        print(f"Warning: this mixes the parts {', '.join(parts)}; --part picks one")
