"""Joining separately trained components into one calibrated pipeline."""

import re
from importlib.metadata import version
from pathlib import Path

import spacy
from spacy.language import Language

from ..corpus.docs import read_docbin
from ..errors import RelvalError
from ..files import replacing
from ..pipeline.gold_run import calibrate, pipes_of
from ..pipeline.validator import RelationValidator
from ..supervision.folder import MENTIONS
from .loading import load_pipeline


def assemble_pipeline(training: Path, name: str) -> Language:
    """From the folders mentions or ner (which may be empty), classifier and validator."""
    best = {part: training / part / "model-best" for part in ("ner", "classifier", "validator")}
    has_finder = (training / MENTIONS).exists()
    if has_finder or not best["ner"].exists():
        del best["ner"]
    sources = [load_pipeline(path) for path in best.values()]
    if has_finder:
        nlp = load_pipeline(training / MENTIONS)
    else:
        nlp = spacy.blank(sources[0].lang or "xx")
        nlp.add_pipe("sentencizer")
    for source in sources:
        nlp.add_pipe(source.pipe_names[0], source=source)
    return named(nlp, name)


def named(nlp: Language, name: str) -> Language:
    """Where it began as another's pipeline, its `sources` keep that one's credit."""
    meta = nlp.meta
    if meta.get("author") and not meta["name"].startswith("relval"):
        origin = {key: meta.get(key, "") for key in ("author", "url", "license")}
        meta["sources"] = [
            {"name": f"{nlp.lang}_{meta['name']}", **origin},
            *meta.get("sources", []),
        ]
        meta.update(author="", email="", url="", license="", performance={})
    meta.update(
        name="relval_" + re.sub(r"[^a-z0-9]+", "_", name.lower()).strip("_"),
        version="0.1.0",
        description=f"Relation extraction trained on {name}",
        requirements=[own_requirement()],
    )
    nlp.meta["name"] = nlp.meta["name"].rstrip("_")
    return nlp


def own_requirement() -> str:
    """Left to itself, `spacy package` would shut out later releases, which load a pipeline too."""
    return f"spacy-relval>={version('spacy-relval')}"


def check_replaceable(output: Path) -> None:
    taken = output.exists() and not (output.is_dir() and not any(output.iterdir()))
    if taken and not (output / "config.cfg").exists():
        raise RelvalError(f"{output} exists and is not a pipeline, so it won't be replaced")


def calibrate_and_save(
    nlp: Language, dev: Path, output: Path, precision: float | None, must_calibrate: bool = True
) -> None:
    check_replaceable(output)
    if pipes_of(nlp, RelationValidator) or precision is not None or must_calibrate:
        calibrate(nlp, read_docbin(dev, nlp.vocab), precision)
    for validator in pipes_of(nlp, RelationValidator):
        p, r = validator.calibration.development_scores(validator.threshold)
        print(
            f"{validator.name}: threshold {validator.threshold:.2f} gives precision {p:.3f} and "
            f"recall {r:.3f} on {dev}"
        )
    with replacing(output) as new:
        nlp.to_disk(new)
    print(f"Saved the pipeline to {output}")
