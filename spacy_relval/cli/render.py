from pathlib import Path

import typer

from ..export.page import check_size, render_documents
from ..export.reading import read_documents, select
from ..files import write_text
from ..outputs import PAGE, Output, guard
from ..terminal import counted


def render(
    input: Path = typer.Argument(help="JSONL from extract or validate, or a .spacy file."),
    output: Path = typer.Option(..., "--output", "-o", help="The HTML file to write."),
    documents: str | None = typer.Option(None, help="Only these, counted from 1: 3, or 1-50,70."),
    id: list[str] = typer.Option([], help="Only the document with this id. May be repeated."),
    force: bool = typer.Option(False, "--force", help="Write even a page too large to open."),
) -> None:
    """Draw mentions and triplets in their text, as one self-contained HTML page."""
    guard([Output(output, PAGE)], [input])
    chosen = select(read_documents(input), documents, id)
    if not force:
        fewer = "choose fewer" if documents or id else "give --documents 1-{fitting}"
        check_size(chosen, fewer, "--force")
    write_text(output, render_documents(chosen, output.stem))
    triplets = counted(sum(len(document.claims) for document in chosen), "triplet")
    typer.echo(f"Wrote {output}: {counted(len(chosen), 'document')}, {triplets}", err=True)
