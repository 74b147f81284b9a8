"""The rows of a job's shards, as JSONL or as tables."""

import json
import sys
import tempfile
from collections.abc import Callable, Iterable
from contextlib import nullcontext
from pathlib import Path
from typing import Any

from tqdm import tqdm

from ..doc.plain import unwrapped
from ..files import STDIN, is_stream, writing_text
from ..sharding.shards import Cluster, Shards
from ..terminal import as_text, printable


def write_results(
    run: Callable[[Shards], Iterable[dict[str, Any]]],
    output: Path | None,
    cluster: Cluster | None,
    total: int | None = None,
) -> None:
    """`output` is replaced once all of `run`'s rows are there. Until then the finished shards lie
    in OUTPUT.shards, for a rerun to take up."""
    is_file = output is not None and output != STDIN and not is_stream(output)
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(f"{output}.shards") if is_file else Path(scratch) if cluster else None
        shards = Shards(folder, cluster)
        rows = tqdm(run(shards), total=total, unit="doc", delay=2, disable=output is None or None)
        if output is None:
            for number, row in enumerate(rows, 1):
                print(_readable(row, number), end="\n\n", flush=True)
        else:
            with nullcontext(sys.stdout) if output == STDIN else writing_text(output) as stream:
                stream.writelines(json.dumps(row, ensure_ascii=False) + "\n" for row in rows)
        shards.remove()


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
