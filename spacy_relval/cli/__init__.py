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
    it can't take the name out of a path itself."""
    if args[:1] != ["--for"] or len(args) < 2:
        return args
    stem = Path(args[1]).resolve().name.lstrip(".").removesuffix(".gz")
    name = re.sub(r"[^\w.-]+", "_", re.sub(r"\.[A-Za-z]+$", "", stem)) or "corpus"
    return [arg.replace("{name}", name) for arg in args[2:]]


def _show_warning(message: Warning | str, *args: Any, **kwargs: Any) -> None:
    print(f"Warning: {message}", file=sys.stderr)


def main(args: list[str] | None = None) -> None:
    os.environ.setdefault("HF_HUB_VERBOSITY", "error")
    args = with_corpus_name(sys.argv[1:] if args is None else args)
    try:
        with warnings.catch_warnings():
            warnings.showwarning = _show_warning
            make_app()(args, prog_name="spacy-relval")
    except RelvalError as error:
        sys.exit(f"Error: {error}")
    except OSError as error:
        cause = f"{error.filename}: {error.strerror}" if error.filename else error
        sys.exit(f"Error: {cause}")
