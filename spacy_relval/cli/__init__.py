"""The `spacy-relval` command. Each subcommand is one thin file."""

import importlib
import pkgutil
import sys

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


def main(args: list[str] | None = None) -> None:
    try:
        make_app()(args, prog_name="spacy-relval")
    except RelvalError as error:
        sys.exit(f"Error: {error}")
    except OSError as error:
        cause = f"{error.filename}: {error.strerror}" if error.filename else error
        sys.exit(f"Error: {cause}")
