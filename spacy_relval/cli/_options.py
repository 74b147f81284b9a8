"""Arguments and output that several commands share."""

import gzip
import json
import sys
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import typer

from ..files import STDIN, replacing
from ..scoring.tables import as_text, printable

MODEL = typer.Argument(help="An installed pipeline's name, or a pipeline's folder.")
GPU_ID = typer.Option(-1, help="The GPU to use; -1 is the CPU.")
THRESHOLD = typer.Option(None, help="The validity from which a triplet is valid.")
PRECISION = typer.Option(None, help="Take the threshold that gave this on development data.")
OUTPUT = typer.Option(None, "--output", "-o", help="JSONL file, or -. Without it: a table.")


def write_rows(rows: Iterable[dict[str, Any]], output: Path | None) -> None:
    """As JSONL, which replaces `output` once all rows are there, or else as tables."""
    lines = (json.dumps(row, ensure_ascii=False) + "\n" for row in rows)
    if output is None:
        for number, row in enumerate(rows, 1):
            print(_readable(row, number), end="\n\n", flush=True)
    elif output == STDIN:
        sys.stdout.writelines(lines)
    else:
        with replacing(output) as new, _open(new) as stream:
            stream.writelines(lines)


def _open(path: Path) -> Any:
    opener: Any = gzip.open if path.suffix.lower() == ".gz" else open
    return opener(path, "wt", encoding="utf-8", newline="\n")


def _readable(row: dict[str, Any], number: int) -> str:
    table = [["", "head", "label", "tail", "score", "validity", ""]]
    for t in row["triplets"]:
        words = (t["head"]["text"], t["label"], t["tail"]["text"])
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
