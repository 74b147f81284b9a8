"""The training configs. A preset is a folder of the lines in which its configs differ."""

from pathlib import Path

from spacy.language import Language
from spacy.util import load_config
from thinc.api import Config

from ..corpus import folder
from ..errors import RelvalError

PRESET = "relval_preset"
"""The key in a pipeline's `meta` of the preset that the user chose."""


def load_preset(configs: Path, preset: str, component: str) -> Config:
    presets = ["default", *sorted({path.parent.name for path in configs.glob("*/*.cfg")})]
    if preset not in presets:
        raise RelvalError(f"There is no preset {preset!r} in {configs}: {', '.join(presets)}")
    config = load_config(configs / f"{component}.cfg")
    for name in (component,) if component == "ner" else ("shared", component):
        if (changes := configs / preset / f"{name}.cfg").exists():
            config = config.merge(load_config(changes))
    return config


def fit_preset(preset: str, corpus: Path) -> str:
    """The default for a distantly labelled corpus is a preset of its own."""
    report = folder.read_report(corpus)
    if preset != "default" or report is None:
        return preset
    return "thesis" if report["settings"]["labels"] == "matched" else "distant"


def preset_of(nlp: Language) -> str:
    return nlp.meta.get(PRESET) or nlp.config.get("schedule", {}).get("preset", "default")
