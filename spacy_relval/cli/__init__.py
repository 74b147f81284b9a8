"""The `spacy-relval` command. Each subcommand is one thin file."""

import importlib
import os
import pkgutil
import re
import signal
import sys
import warnings
from io import TextIOWrapper
from typing import Any

import typer
from catalogue import RegistryError
from thinc.api import ConfigValidationError

from ..errors import RelvalError
from ..terminal import printable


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


def _show_warning(message: Warning | str, *args: Any, **kwargs: Any) -> None:
    print(f"Warning: {message}", file=sys.stderr)


def main(args: list[str] | None = None) -> None:
    os.environ.setdefault("HF_HUB_VERBOSITY", "error")
    if not sys.stderr.isatty():
        os.environ.setdefault("HF_HUB_DISABLE_PROGRESS_BARS", "1")
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, TextIOWrapper):  # a pipe would get the system's code page
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    if args is None:  # as the program, and not called by one: unfinished files go with it
        signal.signal(signal.SIGTERM, lambda number, frame: sys.exit(128 + number))
        args = sys.argv[1:]
    if os.name == "nt":  # there Weasel leaves an argument's quotes on
        args = [re.sub(r'(?s)\A"(.*)"\Z', r"\1", arg) for arg in args]
    try:
        with warnings.catch_warnings():
            warnings.showwarning = _show_warning
            make_app()(args, prog_name="spacy-relval")
    except RelvalError as error:
        sys.exit(f"Error: {error}")
    except (ConfigValidationError, RegistryError) as error:
        sys.exit(
            f"Error in the config: {printable(str(error).partition('Available names')[0], 500)}"
        )
    except OSError as error:
        cause = f"{error.filename}: {error.strerror}" if error.filename else error
        sys.exit(f"Error: {cause}")
