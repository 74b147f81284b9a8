"""Joining separately trained components into one calibrated pipeline."""

import re
from importlib.metadata import version
from pathlib import Path

import spacy
from spacy.language import Language

from ..corpus.docs import read_docbin
from ..corpus.folder import MENTIONS
from ..pipeline.loading import load_pipeline, save_pipeline
from ..pipeline.pipes import calibrate, pipes_of
from ..pipeline.validator.component import RelationValidator
from .presets import PRESET, preset_of
from .wheels import UNCHOSEN_VERSION


def assembled_parts(training: Path) -> list[Path]:
    """From the folders mentions or ner (which may be empty), classifier and validator."""
    finder = next(filter(Path.exists, (training / MENTIONS, training / "ner/model-best")), None)
    parts = [training / part / "model-best" for part in ("classifier", "validator")]
    return [finder, *parts] if finder else parts


def assemble_pipeline(training: Path, name: str) -> Language:
    parts = assembled_parts(training)
    sources = list(map(load_pipeline, parts))
    if parts[0].name == MENTIONS:
        nlp = sources.pop(0)
    else:
        nlp = spacy.blank(sources[0].lang or "xx")
        nlp.add_pipe("relation_sentencizer", "sentencizer")
    for source in sources:
        nlp.add_pipe(source.pipe_names[0], source=source)
    nlp.meta[PRESET] = preset_of(sources[-1])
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
        name="_".join(re.findall("[a-z0-9]+", f"relval {name.lower()}")),
        version=UNCHOSEN_VERSION,
        description=f"Relation extraction trained on {name}",
        requirements=[own_requirement()],
    )
    return nlp


def own_requirement() -> str:
    """Left to itself, `spacy package` would shut out later releases, which load a pipeline too."""
    return f"spacy-relval>={version('spacy-relval')}"


def calibrate_and_save(nlp: Language, dev: Path, output: Path, precision: float | None) -> None:
    calibrate(nlp, read_docbin(dev, nlp.vocab), precision)
    save_calibrated(nlp, dev, output)


def save_calibrated(nlp: Language, dev: Path, output: Path) -> None:
    for validator in pipes_of(nlp, RelationValidator):
        p, r = validator.calibration.development_scores(validator.threshold)
        print(
            f"{validator.name}: threshold {validator.threshold:.2f} gives precision {p:.3f} and "
            f"recall {r:.3f} on {dev}"
        )
    save_pipeline(nlp, output)
