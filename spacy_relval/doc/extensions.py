"""The Doc extensions: views of what `storage` holds."""

from collections.abc import Iterable
from typing import Any, NoReturn

from spacy.tokens import Doc, Span

from ..errors import RelvalError
from . import storage
from .results import set_triplets
from .triplets import Triplet, as_row, read_triplets


class _Triplets(list[Triplet]):
    """What the extensions return: a copy, so a change to it would be lost."""

    def _refuse(self, *args: Any, **kwargs: Any) -> NoReturn:
        raise TypeError(
            "Triplets can't be changed in place. Assign a new list: "
            "doc._.triplets = [*doc._.triplets, triplet]"
        )

    append = extend = insert = remove = pop = clear = reverse = _refuse
    sort = __setitem__ = __delitem__ = _refuse  # type: ignore[assignment]

    def __reduce__(self) -> tuple[Any, ...]:
        return list, (list(self),)


def _checked(doc: Doc, triplets: Iterable[Triplet]) -> list[Triplet]:
    triplets = list(triplets)
    same_text = {id(doc)}
    for triplet in triplets:
        if not isinstance(triplet, Triplet):
            raise RelvalError(f"Expected a Triplet, but got {triplet!r}")
        for owner in (triplet.head.doc, triplet.tail.doc):
            if id(owner) not in same_text and owner.text != doc.text:
                raise RelvalError(f"{triplet!r} has a mention from another text")
            same_text.add(id(owner))
    return triplets


def _get_triplets(doc: Doc) -> list[Triplet]:
    return _Triplets(read_triplets(doc, "triplets"))


def _set_triplets(doc: Doc, triplets: Iterable[Triplet]) -> None:
    set_triplets(doc, _checked(doc, triplets))


def _get_validated(doc: Doc) -> list[Triplet]:
    return _Triplets(read_triplets(doc, "validated"))


def _set_validated(doc: Doc, triplets: Iterable[Triplet]) -> None:
    storage.write(doc, validated=map(as_row, dict.fromkeys(_checked(doc, triplets))))


def _get_json(doc: Doc) -> list[dict[str, Any]]:
    return [triplet.to_json() for triplet in _get_triplets(doc)]


_EXTENSIONS: dict[str, dict[str, Any]] = {
    "triplets": {"getter": _get_triplets, "setter": _set_triplets},
    "validated_triplets": {"getter": _get_validated, "setter": _set_validated},
    "triplets_json": {"getter": _get_json},
}


def register_extensions() -> None:
    """Those whose names are free."""
    if not Span.has_extension(storage.EXTENSION):
        Span.set_extension(storage.EXTENSION, default=None)
    for name, accessors in _EXTENSIONS.items():
        if not Doc.has_extension(name):
            Doc.set_extension(name, **accessors)


def require_extensions() -> None:
    register_extensions()
    for name in _EXTENSIONS:
        if getattr(Doc.get_extension(name)[2], "__module__", None) != __name__:
            raise RelvalError(
                f"Other code has registered doc._.{name}, which the relation components need: "
                f"rename that, or call Doc.remove_extension({name!r})"
            )
