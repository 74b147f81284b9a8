"""The tables of Umaña (2021): each relation's scores, with and without blanks, and before and
after adaptation."""

from pathlib import Path
from typing import Any

from spacy.util import load_meta

from ..corpus.docs import read_docbin
from ..metrics import Gold, score_triplets
from ..pipeline.gold_run import relation_pipes, run_with_gold
from ..pipeline.history import HISTORY
from ..scoring.tables import as_text, percent, printable
from .loading import load_pipeline
from .train import BLANKS, WITHOUT_BLANKS

FORMAT = 1


def compare_runs(training: Path, test: Path, before: Path | None) -> dict[str, Any]:
    """`training` and `before` are folders that `train` or `adapt` wrote."""
    has_twin = (training / WITHOUT_BLANKS).exists()
    runs = {"classifier": training / "classifier"}
    if has_twin and (training / BLANKS).exists():
        runs = {"without blanks": training / WITHOUT_BLANKS, "with blanks": runs["classifier"]}
    models = {name: path / "model-best" for name, path in runs.items()}
    models["validated"] = training / "pipeline"
    if before is not None:
        earlier = {"classifier": before / "classifier/model-best", "validated": before / "pipeline"}
        models = {
            f"{name}, {when} adaptation": path
            for name in earlier
            for when, path in (("before", earlier[name]), ("after", models[name]))
        }
    return {
        "format": FORMAT,
        "test": {
            name: _score(path, test)
            for name, path in models.items()
            if (path / ("relation_validator" if "validated" in name else "")).exists()
        },
        "epochs": {
            name: load_meta(path / "model-last/meta.json").get(HISTORY, [])
            for name, path in runs.items()
        },
    }


def relation_tables(results: dict[str, Any]) -> str:
    tables = []
    for name, scores in results["test"].items():
        rows = [*scores["per_label"].items(), ("mean", scores["macro"])]
        table = [[name, "gold", "P", "R", "F1"]] + [
            [f"  {printable(label)}", str(row.get("gold", "")), *(percent(row[k]) for k in "prf")]
            for label, row in rows
        ]
        tables.append(as_text(table))
    return "\n\n".join(tables)


def _score(model: Path, test: Path) -> dict[str, Any]:
    nlp = load_pipeline(model)
    gold, pipes = read_docbin(test, nlp.vocab), relation_pipes(nlp)
    symmetric = pipes[0].schema.symmetric
    extension = "validated_triplets" if len(pipes) > 1 else "triplets"
    found = (doc._.get(extension) for doc in run_with_gold(pipes, gold))
    return score_triplets(zip((Gold(doc, symmetric) for doc in gold), found, strict=True))
