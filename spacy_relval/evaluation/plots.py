"""The precision-recall and reliability plots of a validator, and scores by epoch."""

import io
from collections.abc import Mapping, Sequence
from itertools import cycle
from typing import Any

import numpy as np
from matplotlib.figure import Figure

from .runs import Run

BLUE, ORANGE, GREY = "#0b63b6", "#c2570c", "#8a8f98"


def validator_plots(run: Run) -> bytes:
    """Both plots side by side, as a PNG."""
    scores = run.scores()
    figure = Figure(figsize=(10, 4.4), layout="constrained")
    curve, bins = figure.subplots(1, 2)

    right = np.cumsum([correct for _, correct in sorted(run.outcomes(), key=lambda o: -o[0])])
    n_gold = scores["validated"]["micro"]["gold"]
    curve.plot(
        right / n_gold, right / np.arange(1, len(right) + 1), color=BLUE, label="by validity"
    )
    for stage, colour, marker in (("predicted", GREY, "s"), ("validated", ORANGE, "o")):
        if scores[stage]:
            micro = scores[stage]["micro"]
            label = f"{stage}: F1 {100 * micro['f']:.1f}"
            curve.plot(micro["r"], micro["p"], marker, color=colour, label=label)
    curve.set(
        title="Precision and recall as the threshold falls", xlabel="recall", ylabel="precision"
    )
    curve.legend(loc="lower left", frameon=False)

    rows, error = scores["calibration"]["bins"], scores["calibration"]["error"]
    bins.plot([0, 1], [0, 1], "--", color=GREY, label="perfect")
    points = [row["validity"] for row in rows], [row["correct"] for row in rows]
    bins.plot(*points, "o-", color=BLUE, label=f"{len(rows)} bins of equal count")
    title = "Reliability" if error is None else f"Reliability: calibration error {error:.3f}"
    bins.set(title=title, xlabel="mean validity", ylabel="share that is right")
    bins.legend(loc="upper left", frameon=False)

    for axes in (curve, bins):
        axes.set(xlim=(0, 1.02), ylim=(0, 1.02))
    return _as_png(figure)


def epoch_plots(histories: Mapping[str, Sequence[dict[str, Any]]]) -> bytes:
    """For each run, each relation's precision and F1 on the development data, as a PNG."""
    figure = Figure(figsize=(10, 0.6 + 3.6 * len(histories)), layout="constrained")
    grid = figure.subplots(len(histories), 2, sharey=True, squeeze=False)
    labels = sorted({k for rows in histories.values() for row in rows for k in row["per_label"]})
    for pair, (name, rows) in zip(grid, histories.items(), strict=True):
        epochs = [row["epoch"] for row in rows]
        for axes, key, title in zip(pair, "pf", ("Precision", "F1"), strict=True):
            for label, marker in zip(labels, cycle("osD^vPX"), strict=False):
                scores = [row["per_label"].get(label, {}).get(key, np.nan) for row in rows]
                axes.plot(epochs, scores, marker=marker, markersize=5)
            axes.set(title=f"{title} on development data: {name}", xlabel="epoch")
            axes.set(xlim=(0, None), ylim=(0, 1.02))
    legend = figure.legend(
        grid[0, 0].lines, labels, loc="outside lower center", ncols=5, frameon=False
    )
    for text in legend.get_texts():
        text.set_parse_math(False)
    return _as_png(figure)


def _as_png(figure: Figure) -> bytes:
    for axes in figure.axes:
        axes.grid(alpha=0.25)
        axes.spines[["top", "right"]].set_visible(False)
    image = io.BytesIO()
    figure.savefig(image, format="png", dpi=130, metadata={"Software": "spacy-relval"})
    return image.getvalue()
