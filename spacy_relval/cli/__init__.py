"""The `spacy-relval` command. Each subcommand is one thin file."""

import importlib
import os
import pkgutil
import re
import sys
import warnings
from pathlib import Path
from typing import Any

import typer

from ..errors import RelvalError


def make_app() -> typer.Typer:
    """Every public module here holds one command: the function that has the module's name."""
    app = typer.Typer(
        help="Relation extraction for spaCy: propose triplets, then check them against the text.",
        no_args_is_help=True,
        add_completion=False,
        pretty_exceptions_enable=False,
    )
    for module in pkgutil.iter_modules(__path__):
        if not module.name.startswith("_"):
            command = getattr(importlib.import_module(f"{__name__}.{module.name}"), module.name)
            app.command()(command)
    return app


def with_corpus_name(args: list[str]) -> list[str]:
    """After `--for CORPUS`, `{name}` stands for the corpus's name. project.yml needs this, since
    it can't take the name out of a path itself. After `--from BASE` too, `{base}` stands for the
    name of the corpus to adapt from."""
    if args[:1] != ["--for"] or len(args) < 2:
        return args
    names, rest = {"{name}": _name(args[1])}, args[2:]
    if rest[:1] == ["--from"] and len(rest) > 1:
        names["{base}"], rest = _base(rest[1], names["{name}"]), rest[2:]
    return [re.sub("|".join(names), lambda match: names[match[0]], arg) for arg in rest]


def _name(corpus: str) -> str:
    stem = Path(corpus).resolve().name.lstrip(".").removesuffix(".gz")
    return re.sub(r"[^\w.-]+", "_", re.sub(r"\.[A-Za-z]+$", "", stem)) or "corpus"


def _base(given: str, name: str) -> str:
    """Unless it is given, the one pipeline that the distant workflow has trained."""
    trained = [
        path.parent.name
        for path in sorted(Path("training").glob("*/pipeline"))
        if path.parent.name != name
        and (path.parent.name == _name(given) if given else (path.parent / "mentions").exists())
    ]
    if len(trained) > 1:
        raise RelvalError(f"Say which pipeline to adapt, with --vars.base: {', '.join(trained)}")
    if not trained:
        raise RelvalError(
            f"There is no training/{given or 'NAME'}/pipeline to adapt: "
            "run the distant workflow first"
        )
    return trained[0]


def _show_warning(message: Warning | str, *args: Any, **kwargs: Any) -> None:
    print(f"Warning: {message}", file=sys.stderr)


def main(args: list[str] | None = None) -> None:
    os.environ.setdefault("HF_HUB_VERBOSITY", "error")
    try:
        args = with_corpus_name(sys.argv[1:] if args is None else args)
        with warnings.catch_warnings():
            warnings.showwarning = _show_warning
            make_app()(args, prog_name="spacy-relval")
    except RelvalError as error:
        sys.exit(f"Error: {error}")
    except OSError as error:
        cause = f"{error.filename}: {error.strerror}" if error.filename else error
        sys.exit(f"Error: {cause}")
