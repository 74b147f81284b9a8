"""What a distantly labelled corpus's folder holds beside its DocBins."""

from pathlib import Path
from typing import Any

from ..errors import RelvalError, check_format
from ..files import read_json

FORMAT = 1
REPORT, OWNERS, SCHEMA = "distant.json", "parts.json", "schema.json"
MENTIONS, SHARDS = "mentions", "shards"


def read_report(corpus: Path) -> dict[str, Any] | None:
    """None for a corpus that `distant` didn't write."""
    if not (corpus / REPORT).is_file():
        return None
    report = read_json(corpus / REPORT)
    if not isinstance(report, dict) or "settings" not in report:
        raise RelvalError(
            f"{corpus / REPORT} is not the report that `distant` writes: move it away"
        )
    check_format(str(corpus / REPORT), report.get("format"), FORMAT)
    return report


def read_owners(corpus: Path) -> dict[str, str]:
    """The part that has each sentence and pair."""
    if read_report(corpus) is None:
        raise RelvalError(f"{corpus} is no corpus that `distant` wrote: it lacks {REPORT}")
    return {key: part for part, keys in read_json(corpus / OWNERS).items() for key in keys}
