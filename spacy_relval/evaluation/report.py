"""The evaluation report: one self-contained HTML page."""

import base64
from collections import Counter
from collections.abc import Iterator, Sequence
from html import escape
from itertools import pairwise
from typing import Any

from ..doc.triplets import Triplet, offsets
from ..terminal import Table
from .errors import REVERSED, UNRELATED, Case, confusion, findings
from .runs import Run
from .tables import SETTINGS, notes, score_table

SHOWN = 20
CONTEXT_CHARACTERS = 120
CHANGES = {
    "rejected_wrong": "Mended: wrong proposals that it rejected",
    "added_right": "Mended: right triplets that it added or relabelled",
    "rejected_right": "Broke: right proposals that it rejected",
    "added_wrong": "Broke: wrong triplets that it added or relabelled",
}
STYLE = """
body { font: 15px/1.5 system-ui, sans-serif; color: #1d2127; max-width: 70em; margin: 2em auto;
  padding: 0 1em; background: #fff }
h2 { margin-top: 1.8em } img { max-width: 100% } .wide { overflow-x: auto }
table { border-collapse: collapse; font-variant-numeric: tabular-nums }
th, td { padding: .3em .7em; border-bottom: 1px solid #dfe2e7; text-align: right;
  vertical-align: top }
th:first-child, .findings th, .findings td { text-align: left }
.scores tr:nth-last-child(-n+2) { font-weight: 600 }
.matrix td { text-align: center; border: 1px solid #eceef1; min-width: 2em }
.matrix thead th + th { writing-mode: vertical-rl; rotate: 180deg; text-align: left; border: 0 }
.matrix thead th:first-child { vertical-align: bottom }
.findings { width: 100% } .findings td:first-child { width: 52% }
.head { background: #d6e8fb } .tail { background: #fde3c8 } mark { border-radius: 3px }
summary { cursor: pointer; font-weight: 600; margin: .6em 0 }
"""


def report_page(title: str, metrics: dict[str, Any], run: Run, plots: bytes | None) -> str:
    """`run` is the one with gold mentions."""
    body = "\n".join(_sections(metrics, run, plots))
    return (
        '<!doctype html>\n<html lang="en"><meta charset="utf-8">'
        '<meta name="viewport" content="width=device-width">'
        f"<title>{escape(title)}</title><style>{STYLE}</style>\n"
        f"<h1>{escape(title)}</h1>\n{body}\n</html>\n"
    )


def _sections(metrics: dict[str, Any], run: Run, plots: bytes | None) -> Iterator[str]:
    for setting, heading in SETTINGS.items():
        if metrics[setting]:
            yield f"<h2>{escape(heading)}</h2>{_scores(score_table(metrics[setting]))}"
            yield f"<p>{escape(' '.join(notes(metrics, setting)))}</p>"
    yield "<p>All that follows is with gold mentions.</p>"
    if plots:
        source = f"data:image/png;base64,{base64.b64encode(plots).decode()}"
        yield f'<img src="{source}" alt="Precision-recall and reliability plots">'
    yield f"<h2>Confusion matrix</h2>{_matrix(confusion(run))}"
    found = findings(run)
    yield f"<h2>The most confident errors</h2>{_findings(found['errors'])}"
    if run.validates and run.proposers:
        yield "<h2>What the validator mended and broke</h2>"
        for kind, heading in CHANGES.items():
            yield f"<details><summary>{heading} ({len(found[kind])})</summary>"
            yield f"{_findings(found[kind])}</details>"


def _table(kind: str, header: Sequence[str], rows: Sequence[str]) -> str:
    head = "".join(f"<th>{escape(name)}</th>" for name in header)
    body = "".join(f"<tr>{row}</tr>" for row in rows)
    return (
        f'<div class="wide"><table class="{kind}"><thead><tr>{head}</tr></thead>'
        f"<tbody>{body}</tbody></table></div>"
    )


def _scores(table: Table) -> str:
    rows = [
        f"<th>{escape(name)}</th>" + "".join(f"<td>{cell}</td>" for cell in cells)
        for name, *cells in table[1:]
    ]
    return _table("scores", table[0], rows)


def _matrix(counts: Counter[tuple[str, str]]) -> str:
    labels = sorted({label for key in counts for label in key} - {UNRELATED, REVERSED})
    columns = [*labels, REVERSED, UNRELATED]
    rows = []
    for gold in [*labels, UNRELATED]:
        total = sum(counts[gold, column] for column in columns) or 1
        cells = []
        for column in columns:
            count, colour = counts[gold, column], "11 99 182" if gold == column else "194 87 12"
            shade = 0.55 * (count / total) ** 0.5
            cells.append(f'<td style="background: rgb({colour} / {shade:.2f})">{count or ""}</td>')
        rows.append(f"<th>{escape(gold)}</th>{''.join(cells)}")
    return _table("matrix", ["gold ↓ answer →", *columns], rows)


def _findings(found: Sequence[Case]) -> str:
    if not found:
        return "<p>None.</p>"
    rows = []
    for finding in found[:SHOWN]:
        t = finding.triplet
        cells = (f"{t.head.text} → {t.label} → {t.tail.text}", f"{finding.confidence:.3f}")
        rest = "".join(f"<td>{escape(cell)}</td>" for cell in (*cells, finding.truth))
        rows.append(f"<td>{_marked_text(t)}</td>{rest}")
    count = f"<p>The {SHOWN} most confident of {len(found)}.</p>" if len(found) > SHOWN else ""
    return count + _table("findings", ["text", "triplet", "confidence", "gold"], rows)


def _marked_text(triplet: Triplet) -> str:
    text = triplet.head.doc.text
    roles = {"head": offsets(triplet.head), "tail": offsets(triplet.tail)}
    edges = sorted({edge for span in roles.values() for edge in span})
    low, high = (
        max(0, edges[0] - CONTEXT_CHARACTERS),
        min(len(text), edges[-1] + CONTEXT_CHARACTERS),
    )
    parts = []
    for start, end in pairwise([low, *edges, high]):
        role = next((r for r, (a, b) in roles.items() if a <= start < end <= b), None)
        piece = escape(text[start:end])
        parts.append(f'<mark class="{role}">{piece}</mark>' if role else piece)
    return "…" * (low > 0) + "".join(parts) + "…" * (high < len(text))
