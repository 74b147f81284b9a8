"""Arguments and output that several commands share."""

import json
import sys
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import typer

from ..doc.plain import unwrapped
from ..errors import RelvalError
from ..files import STDIN, is_stream, writing_text
from ..sharding.shards import Cluster, Shards
from ..terminal import as_text, printable

MODEL = typer.Argument(help="An installed pipeline's name, or a pipeline's folder.")
GPU_ID = typer.Option(-1, help="The GPU to use; -1 is the CPU.")
THRESHOLD = typer.Option(None, help="The validity from which a triplet is valid.")
PRECISION = typer.Option(None, help="Take the threshold that gave this on development data.")
OUTPUT = typer.Option(None, "--output", "-o", help="JSONL file, or -. Without it: a table.")
TEXT = typer.Argument(help="A .txt, JSONL or Gigaword file, a folder of them, or -.")
ASSETS = typer.Option(None, help="A project's folder in which to look names up.")
RAY = typer.Option(False, "--ray", help="Share the work out on Ray, started on this machine.")
RAY_ADDRESS = typer.Option(None, help="Use the running cluster at this address, or auto.")
WORKERS = typer.Option(0, min=0, help="Ray's workers; 0: one for each CPU, or each GPU.")


def cluster(ray: bool, address: str | None, workers: int, gpu_id: int) -> Cluster | None:
    needs("--workers", workers, "--ray or --ray-address", ray or address)
    if address and "://" in address:
        raise RelvalError("--ray-address is HOST:PORT or auto: run this on a node of the cluster")
    return Cluster(address, workers, gpu_id >= 0) if ray or address else None


def needs(option: str, value: Any, other: str, other_value: Any) -> None:
    if value and not other_value:
        raise RelvalError(f"{option} has no effect without {other}")


@contextmanager
def shards_for(output: Path | None, on_ray: Cluster | None) -> Iterator[Shards]:
    """Finished shards lie in OUTPUT.shards until the output is written, for a rerun to take up."""
    is_file = output is not None and output != STDIN and not is_stream(output)
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(f"{output}.shards") if is_file else Path(scratch) if on_ray else None
        shards = Shards(folder, on_ray)
        yield shards
        shards.remove()
    if shards.reused:
        print(f"Took {shards.reused:,} finished shards from an earlier run", file=sys.stderr)


def write_rows(rows: Iterable[dict[str, Any]], output: Path | None) -> None:
    """As JSONL, which replaces `output` once all rows are there, or else as tables."""
    lines = (json.dumps(row, ensure_ascii=False) + "\n" for row in rows)
    if output is None:
        for number, row in enumerate(rows, 1):
            print(_readable(row, number), end="\n\n", flush=True)
    elif output == STDIN:
        sys.stdout.writelines(lines)
    else:
        with writing_text(output) as stream:
            stream.writelines(lines)


def _readable(row: dict[str, Any], number: int) -> str:
    table = [["", "head", "label", "tail", "score", "validity", ""]]
    for t in row["triplets"]:
        words = (unwrapped(t["head"]["text"]), t["label"], unwrapped(t["tail"]["text"]))
        numbers = [t.get(key) for key in ("score", "validity")]
        verdict = f"rejected: {t['reason']}" if t.get("reason") else "rejected"
        table.append(
            [
                "",
                *map(printable, words),
                *(f"{n:.2f}" if isinstance(n, float) else "-" for n in numbers),
                printable(verdict, 100) if t["valid"] is False else "",
            ]
        )
    body = as_text(table, left=(1, 2, 3, 6)) if row["triplets"] else "  no triplets"
    return f"{printable(row.get('id', number))}: {printable(row['text'], 400)}\n{body}"
