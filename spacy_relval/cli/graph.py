from pathlib import Path

import typer

from ..errors import RelvalError
from ..export.iris import BASE_IRI, check_base_iri
from ..outputs import guard


def graph(
    inputs: list[Path] = typer.Argument(help="JSONL from extract or validate, or .spacy files."),
    output: Path | None = typer.Option(
        None, "--output", "-o", help="Where to write the graph. Without it, edges are printed."
    ),
    format: str | None = typer.Option(
        None, help="graphml, turtle, html, csv or neo4j (a folder). By default, the suffix tells."
    ),
    head: str | None = typer.Option(None, help="Only edges from this head."),
    label: str | None = typer.Option(None, help="Only edges with this label."),
    tail: str | None = typer.Option(None, help="Only edges to this tail."),
    min_count: int = typer.Option(1, min=1, help="Only edges that are stated this often."),
    taxonomy: str | None = typer.Option(
        None, metavar="LABEL", help="Only this is-a label, with its cycles cut."
    ),
    threshold: float | None = typer.Option(
        None, help="Take the triplets of this validity or more, whatever their verdict."
    ),
    exact: bool = typer.Option(False, "--exact", help="Merge only mentions spelled alike."),
    top: int = typer.Option(20, min=0, help="How many edges to print; 0 for all."),
    base_iri: str = typer.Option(BASE_IRI, help="What the IRIs in Turtle start with."),
    force: bool = typer.Option(False, "--force", help="Write even a page too large to open."),
) -> None:
    """Merge triplets across documents into a graph; export it, or ask it a question."""
    from ..export.answers import edge_table, summary
    from ..export.formats import graph_outputs
    from ..export.graph import Graph

    if output is not None:
        check_base_iri(base_iri)
        guard(graph_outputs(output, format), inputs)
    elif format is not None:
        raise RelvalError("--format needs --output, the place to write to")
    merged = Graph.from_files(*inputs, threshold=threshold, exact=exact)
    if taxonomy is not None:
        merged = merged.taxonomy(taxonomy)
    found = merged.query(head, label, tail, min_count=min_count)
    if output is not None:
        found.write(output, format, base_iri=base_iri, force=force)
        typer.echo(f"Wrote {output}: {summary(found)}", err=True)
        return
    if not found.edges:
        typer.echo(f"No edge fits. The graph has {summary(merged)}", err=True)
    else:
        typer.echo(edge_table(found.edges[: top or None]))
        more = f". Printed {top}; --top 0 prints all" if 0 < top < len(found.edges) else ""
        typer.echo(summary(found) + more, err=True)
