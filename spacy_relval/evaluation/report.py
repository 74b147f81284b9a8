"""The evaluation report: one self-contained HTML page, from report.html."""

import base64
from collections.abc import Iterator
from importlib.resources import files
from itertools import pairwise
from typing import Any

from jinja2 import StrictUndefined, Template

from ..doc.triplets import Triplet, offsets
from .errors import REVERSED, UNRELATED, confusion, findings
from .runs import Run
from .tables import SETTINGS, notes, score_table

CONTEXT_CHARACTERS = 120


def report_page(title: str, metrics: dict[str, Any], run: Run, plots: bytes | None) -> str:
    """`run` is the one with gold mentions."""
    source, counts = (files(__package__) / "report.html").read_text("utf-8"), confusion(run)
    labels = sorted({label for key in counts for label in key} - {UNRELATED, REVERSED})
    columns = [*labels, REVERSED, UNRELATED]
    return Template(source, autoescape=True, trim_blocks=True, undefined=StrictUndefined).render(
        title=title,
        settings=[
            (heading, score_table(metrics[setting]), notes(metrics, setting))
            for setting, heading in SETTINGS.items()
            if metrics[setting]
        ],
        plots=plots and base64.b64encode(plots).decode(),
        columns=columns,
        matrix=[(gold, [counts[gold, each] for each in columns]) for gold in [*labels, UNRELATED]],
        found=findings(run),
        has_both_stages=run.validates and run.proposers,
        pieces=_pieces,
    )


def _pieces(triplet: Triplet) -> Iterator[tuple[str, str | None]]:
    """The text round a triplet, each piece with its role there."""
    text = triplet.head.doc.text
    roles = {"head": offsets(triplet.head), "tail": offsets(triplet.tail)}
    edges = sorted({edge for span in roles.values() for edge in span})
    low, high = max(0, edges[0] - CONTEXT_CHARACTERS), edges[-1] + CONTEXT_CHARACTERS
    yield "…" * (low > 0), None
    for start, end in pairwise([low, *edges, high]):
        role = next((r for r, (a, b) in roles.items() if a <= start < end <= b), None)
        yield text[start:end], role
    yield "…" * (high < len(text)), None
