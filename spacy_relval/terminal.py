"""Values and tables as lines for a terminal."""

from collections.abc import Sequence
from typing import Any

Table = list[list[str]]


def percent(share: float) -> str:
    return f"{100 * share:.1f}"


def printable(value: Any, width: int = 60) -> str:
    """On one line, and without control characters, which a terminal would obey."""
    text = "".join(c for c in " ".join(str(value).split()) if c.isprintable())
    return text if len(text) <= width else text[: width - 1] + "…"


def as_text(table: Table, left: Sequence[int] = (0,)) -> str:
    """Aligned columns; those not in `left` are aligned right."""
    widths = [max(map(len, column)) for column in zip(*table, strict=True)]
    return "\n".join(
        "  ".join(
            cell.ljust(width) if i in left else cell.rjust(width)
            for i, (cell, width) in enumerate(zip(row, widths, strict=True))
        ).rstrip()
        for row in table
    )


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"
