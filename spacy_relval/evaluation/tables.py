"""An evaluation's scores as rows, for the terminal and for the report."""

from collections.abc import Iterator, Sequence
from typing import Any

from ..terminal import Table, as_text, percent, printable
from .runs import stages

SETTINGS = {
    "gold_mentions": "With gold mentions",
    "end_to_end": "From raw text (offsets and types of both mentions must be right)",
}


def score_table(scores: dict[str, Any]) -> Table:
    """The first row is the header."""
    shown = stages(scores)
    labels = {k: v["gold"] for stage in shown for k, v in scores[stage]["per_label"].items()}

    def cells(rows: Sequence[dict[str, float] | None]) -> list[str]:
        return [percent(row[key] if row else 0.0) for row in rows for key in "prf"]

    table = [["label", "gold", *(name for stage in shown for name in (f"{stage} P", "R", "F1"))]]
    for label, gold in sorted(labels.items()):
        found = cells([scores[stage]["per_label"].get(label) for stage in shown])
        table.append([label, str(gold), *found])
    for key, name in (("micro", "micro (TACRED's score)"), ("macro", "macro (SemEval's score)")):
        table.append([name, str(sum(labels.values())), *cells([scores[s][key] for s in shown])])
    return table


def score_text(scores: dict[str, Any]) -> str:
    return as_text([[printable(cell, 200) for cell in row] for row in score_table(scores)])


def notes(metrics: dict[str, Any], setting: str) -> Iterator[str]:
    calibration, validator = metrics[setting]["calibration"], metrics["validator"]
    if calibration and calibration["error"] is not None:
        yield f"Calibration error of validity over the proposals: {calibration['error']:.3f}."
    if setting == "gold_mentions" and validator:
        yield (
            f"The validator read {validator['pairs_read']:,} of {validator['pairs']:,} pairs; "
            f"its threshold is {validator['threshold']:.2f}."
        )
    if setting == "end_to_end" and (n := metrics["documents"] - metrics["end_to_end_documents"]):
        yield f"Left out {n:,} documents that don't mark all their mentions."
    if setting == "end_to_end" and metrics["mentions"]["f"] is not None:
        yield f"Mention F1: {percent(metrics['mentions']['f'])}."


def summary(metrics: dict[str, Any]) -> str:
    return "\n\n".join(
        "\n".join([title, score_text(metrics[setting]), *notes(metrics, setting)])
        for setting, title in SETTINGS.items()
        if metrics[setting]
    )
