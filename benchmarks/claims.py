"""How many true and false claims the validator gets right.

The truth is a triplet's `supported` or, failing that, its row's `meta.supported`.
"""

from collections import Counter
from pathlib import Path

import srsly
import typer

from spacy_relval import validate


def main(claims: Path, schema: Path | None = None, model: str | None = None) -> None:
    given, accepted = Counter(), Counter()
    for row in validate(srsly.read_jsonl(claims), schema, model):
        for t in row["triplets"]:
            truth = t["supported"] if "supported" in t else row["meta"]["supported"]
            given[truth] += 1
            accepted[truth] += t["valid"]
            if t["valid"] != truth:
                head, tail = (
                    e if isinstance(e, str) else e["text"] for e in (t["head"], t["tail"])
                )
                print(f"{t['validity'] or 0:.2f} {head} {t['label']} {tail}: {row['text']}")
    right = accepted[True] + given[False] - accepted[False]
    print(f"{right} of {given[True] + given[False]} right")
    print(f"accepted: {accepted[True]} of {given[True]} true, ", end="")
    print(f"{accepted[False]} of {given[False]} false")


if __name__ == "__main__":
    typer.run(main)
