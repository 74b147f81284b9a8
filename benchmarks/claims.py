"""How many true and false claims the validator gets right; `meta.supported` has the truth."""

from pathlib import Path

import srsly
import typer

from spacy_relval import validate


def main(claims: Path, schema: Path | None = None, model: str | None = None) -> None:
    rows = validate(srsly.read_jsonl(claims), schema, model)
    wrong = [row for row in rows if row["triplets"][0]["valid"] != row["meta"]["supported"]]
    for row in wrong:
        t = row["triplets"][0]
        claim = " ".join((t["head"]["text"], t["label"], t["tail"]["text"]))
        print(f"{t['validity']:.2f} {claim}: {row['text']}")
    print(f"{len(rows) - len(wrong)} of {len(rows)} right")


if __name__ == "__main__":
    typer.run(main)
