"""The exceptions for what a user can mend, and checks that raise them."""

from collections.abc import Collection, Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import fields
from typing import Annotated, Any, Literal, get_args, get_origin


class RelvalError(ValueError):
    """Bad input or a bad setting. The message is one line; the command line prints just that."""


class BadDocumentError(RelvalError):
    """One document is malformed or past a limit. A long run reports it and goes on."""


def check_choice(name: str, value: Any, allowed: Collection[str]) -> None:
    if not isinstance(value, str) or value not in allowed:
        raise RelvalError(f"{name} is {value!r}, but must be one of: {', '.join(allowed)}")


def check_number(
    name: str, value: Any, low: float, high: float | None = None, *, whole: bool = False
) -> None:
    """spaCy neither coerces nor range-checks config values."""
    is_number = isinstance(value, int if whole else int | float) and not isinstance(value, bool)
    if not (is_number and value >= low and (high is None or value <= high)):
        bounds = f"of {low} or more" if high is None else f"from {low} to {high}"
        kind = "a whole number" if whole else "a number"
        raise RelvalError(f"{name} is {value!r}, but must be {kind} {bounds}")


def check_format(what: str, found: Any, supported: int) -> None:
    if found not in range(1, supported + 1):
        raise RelvalError(
            f"{what} has format version {found}, but this release reads up to {supported}: "
            "upgrade spacy-relval"
        )


def check_fields(settings: Any) -> None:
    """Of a dataclass, those declared as `str`, `bool`, a `Literal`, or a number that is
    `Annotated` with its bounds."""
    for field in fields(settings):
        value, args = getattr(settings, field.name), get_args(field.type)
        if get_origin(field.type) is Literal:
            check_choice(field.name, value, args)
        elif get_origin(field.type) is Annotated and not (value is field.default is None):
            check_number(field.name, value, *args[1:], whole=args[0] is int)
        elif field.type in (str, bool) and type(value) is not field.type:
            kind = "a string" if field.type is str else "true or false"
            raise RelvalError(f"{field.name} is {value!r}, but must be {kind}")


@contextmanager
def failing_as(message: str) -> Iterator[None]:
    """Turn any failure into one line. On a bad file the libraries raise all kinds of exceptions."""
    try:
        yield
    except RelvalError, MemoryError:
        raise
    except Exception as error:
        cause = " ".join(str(error).split()[:40]) or type(error).__name__
        raise RelvalError(f"{message} ({cause})") from error


def reading_saved(where: str) -> AbstractContextManager[None]:
    return failing_as(f"{where} can't be loaded; a file may be cut off or changed")
