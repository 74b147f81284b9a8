"""A corpus's folder records what it was made of, so that a namesake can't take it over."""

import os
from pathlib import Path

from ..errors import RelvalError, check_format
from ..files import STDIN, read_json, write_json
from ..outputs import DOCBIN, Output
from .split import PARTS

FORMAT = 1
SOURCE = "source.json"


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
