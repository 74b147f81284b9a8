"""What a corpus's folder holds beside its DocBins: its source, so that a namesake can't take it
over, and the report of `distant`."""

import os
from pathlib import Path
from typing import Any

from ..errors import RelvalError, check_format
from ..files import STDIN, read_json, write_json
from ..outputs import DOCBIN, Output
from .split import PARTS

FORMAT = 1
REPORT, OWNERS, SCHEMA = "distant.json", "parts.json", "schema.json"
SOURCE, MENTIONS, SHARDS = "source.json", "mentions", "shards"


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


def corpus_outputs(corpus: Path) -> list[Output]:
    return [Output(corpus, None), *(Output(corpus / f"{part}.spacy", DOCBIN) for part in PARTS)]


def check_source(corpus: Path, source: Path) -> None:
    if not (corpus / SOURCE).is_file() or not source.exists():
        return
    record = read_json(corpus / SOURCE)
    if not isinstance(record, dict) or "source" not in record or "relative" not in record:
        raise RelvalError(f"{corpus / SOURCE} exists and is not ours, so it won't be replaced")
    check_format(str(corpus / SOURCE), record.get("format"), FORMAT)
    # Either may have changed: the project may have been moved with its data, or without.
    if source.resolve() not in (Path(record["source"]), (corpus / record["relative"]).resolve()):
        raise RelvalError(
            f"{corpus} was made of {record['source']}, not of {source}. Name another folder "
            f"(in a project, with --vars.name), or delete {corpus} to replace it"
        )


def record_source(corpus: Path, source: Path) -> None:
    if source == STDIN:
        (corpus / SOURCE).unlink(missing_ok=True)
        return
    place = source.resolve()
    is_near = place.anchor == corpus.resolve().anchor
    relative = os.path.relpath(place, corpus.resolve()) if is_near else str(place)
    write_json(corpus / SOURCE, {"format": FORMAT, "source": str(place), "relative": relative})
