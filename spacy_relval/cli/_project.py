"""The variables of project.yml that follow from the others: names, and the steps' `deps`."""

import json
import os
import re
import sys
from collections.abc import Iterable, Mapping, Sequence
from contextlib import chdir
from pathlib import Path
from typing import Any

import srsly
from weasel.util import parse_config_overrides

from ..corpus.folder import MENTIONS, check_source
from ..errors import RelvalError
from ..files import listed, unpacked

_FLAGS = ("--force", "-F", "--dry", "-D", "--help")
_EVERYTHING = "."
"""For a file that is missing or can't be named. The project's folder has always changed, so the
step runs."""
_ITEM_END = '", "'


def derived_arguments(file: Path, step: str, args: Sequence[str]) -> list[str]:
    """Weasel pastes a variable into the JSON of the commands as it is, so a given text comes again,
    escaped for that and for the double quotes round it."""
    project: Any = srsly.read_yaml(file)
    overrides = parse_config_overrides([arg for arg in args if arg not in _FLAGS])
    given = {key.removeprefix("vars."): value for key, value in overrides.items()}
    steps = project["workflows"].get(step, [step])
    adapts = any(c["name"] in steps and "vars.base" in str(c) for c in project["commands"])
    try:
        with chdir(file.parent):
            derived = _derive({k: str(v) for k, v in (project["vars"] | given).items()}, adapts)
    except RelvalError as error:
        sys.exit(f"Error: {error}")
    texts = {key: _in_json(_in_quotes(v)) for key, v in given.items() if isinstance(v, str)}
    return [
        x for key, value in (texts | derived).items() for x in (f"--vars.{key}", json.dumps(value))
    ]


def _derive(variables: Mapping[str, str], adapts: bool) -> dict[str, str]:
    corpus, assets = variables["corpus"], Path(variables["assets"])
    named = variables["name"].replace("${vars.corpus}", corpus)
    name = corpus_name(named)
    if Path(named).name != named or (Path(named).is_file() and not (assets / named).exists()):
        check_source(Path("corpus", name), Path(named).expanduser())
    encoder, schema, parser = (variables[key] for key in ("encoder", "schema", "parser"))
    seeds = [*listed([variables["seeds"], variables["annotated"]]), str(assets / "seeds")]
    pretrained_from = [encoder, parser] if variables["blanks"] != "0" else []
    texts = _files([corpus, corpus and str(assets / corpus), *pretrained_from]) or _EVERYTHING
    return {
        "name": name,
        **({"base": _base(variables["base"], name)} if adapts else {}),
        "corpus_files": texts,
        "model_files": _files([encoder, variables["validator_encoder"], schema])
        or f"corpus/{name}/train.spacy",
        "label_files": _ITEM_END.join(filter(None, [texts, _files([*seeds, parser, schema])])),
    }


def corpus_name(corpus: str) -> str:
    stem = unpacked(Path(corpus).resolve()).name.lstrip(".")
    return re.sub(r"[^\w.-]+", "_", re.sub(r"\.[A-Za-z]+$", "", stem)) or "corpus"


def _base(given: str, name: str) -> str:
    """Unless it is given, the one pipeline that the distant workflow has trained."""
    folders = [path.parent for path in sorted(Path("training").glob("*/pipeline"))]
    trained = [
        folder.name
        for folder in folders
        if folder.name != name
        and (folder.name == corpus_name(given) if given else (folder / MENTIONS).exists())
    ]
    if len(trained) > 1:
        raise RelvalError(f"Say which pipeline to adapt, with --vars.base: {', '.join(trained)}")
    if not trained:
        raise RelvalError(
            f"There is no training/{given or 'NAME'}/pipeline to adapt: "
            "run the distant workflow first"
        )
    return trained[0]


def _files(names: Iterable[str]) -> str:
    """Those that are files or folders, as the items of a JSON list less its outermost quotes."""
    paths = dict.fromkeys(Path(name).expanduser() for name in names if name)
    found = [str(path) for path in paths if path.is_file() or path.is_dir()]
    return _ITEM_END.join(_EVERYTHING if "${" in path else _in_json(path) for path in found)


def _in_json(text: str) -> str:
    return json.dumps(text)[1:-1].replace("$", r"\u0024")


def _in_quotes(text: str) -> str:
    """No escape keeps `${` from being read as a variable, so the quotes close and open in it."""
    if os.name == "nt":
        return text
    return re.sub(r'["\\]', r"\\\g<0>", text).replace("${", '$""{')
