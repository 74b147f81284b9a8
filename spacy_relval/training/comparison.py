"""The tables of Umaña (2021): each relation's scores, with and without blanks, and before and
after adaptation."""

from pathlib import Path
from typing import Any

from spacy.util import load_meta

from spacy_relval_plugin.logger import HISTORY

from ..corpus.docs import read_docbin
from ..evaluation.runs import run_on_gold_mentions
from ..pipeline.loading import load_pipeline
from ..pipeline.pipes import pipes_of
from ..pipeline.validator.component import RelationValidator
from .trainer import BLANKS, WITHOUT_BLANKS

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
        models = {
            f"{name}, {when} adaptation": path / "pipeline"
            for name in ("classifier", "validated")
            for when, path in (("before", before), ("after", training))
        }
    return {
        "format": FORMAT,
        "test": {
            name: _score(path, test, "validated" if "validated" in name else "predicted")
            for name, path in models.items()
            if (path / ("relation_validator" if "validated" in name else "")).exists()
        },
        "epochs": {
            name: load_meta(path / "model-last/meta.json").get(HISTORY, [])
            for name, path in runs.items()
        },
    }


def _score(model: Path, test: Path, stage: str) -> dict[str, Any]:
    nlp = load_pipeline(model)
    skipped = pipes_of(nlp, RelationValidator) if stage == "predicted" else []
    with nlp.select_pipes(disable=[pipe.name for pipe in skipped]):
        scores = run_on_gold_mentions(nlp, read_docbin(test, nlp.vocab)).scores()[stage]
    return {key: scores[key] for key in ("micro", "macro", "per_label")}
