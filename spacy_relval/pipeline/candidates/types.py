"""Stopping where the mentions' types and a component's can't meet."""

from collections.abc import Collection, Iterable

from ...errors import BadDocumentError, RelvalError
from ...gold import UNTYPED
from ...schema.names import is_usual_type

_ADVICE = (
    "Map them to its own, with configure(type_map={FOUND: KNOWN}) on the component or "
    "--type-map FOUND=KNOWN"
)


def never_applies(name: str, needs: Iterable[str], found: Collection[str]) -> RelvalError:
    """`needs` describes the labels that no two of these types fit."""
    return RelvalError(
        f"{name} can never find {'; '.join(needs)}: it got only {_listed(found)}. {_ADVICE}"
    )


def check_strangers(
    name: str, found: Collection[str], known: Collection[str], expected: Collection[str]
) -> None:
    """For one Doc with no mention of a `known` type. That is no fault where its types are
    `expected` of the pipeline's finder, or are plainly others, as DATE is beside PERSON."""
    speaks_usual = any(map(is_usual_type, known))
    if not all(each in expected or (speaks_usual and is_usual_type(each)) for each in found):
        raise BadDocumentError(
            f"{name} knows the mention types {_listed(known)}, but got only {_listed(found)}. "
            + _ADVICE
        )


def _listed(types: Collection[str]) -> str:
    return ", ".join("(no type)" if each in ("", UNTYPED) else each for each in sorted(types))
