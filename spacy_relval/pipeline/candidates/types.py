"""Mention types in a component's own names, and stopping where they and the finder's can't meet."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from itertools import product

from ...errors import BadDocumentError, RelvalError
from ...gold import UNTYPED
from ...schema.labels import LabelSpec, Schema
from ...schema.names import is_usual_type, match_label, match_type
from ..inventory import Inventory
from .mentions import Finders

_ADVICE = (
    "Map them to its own, with configure(type_map={FOUND: KNOWN}) on the component or "
    "--type-map FOUND=KNOWN"
)


@dataclass
class MentionTypes:
    name: str
    """The component's."""
    schema: Schema
    inventory: Inventory | None
    type_map: Mapping[str, str | None]

    def __post_init__(self) -> None:
        self.known = self.inventory.types if self.inventory else sorted(self.schema.types)

    def own(self, name: str) -> str | None:
        """None for a type that a trained component doesn't know."""
        return match_type(self._mapped(name) or UNTYPED, self.known)

    def open(self, name: str) -> str | None:
        """For a schema that no corpus has shaped, in which an untyped mention fits anywhere."""
        return None if (mapped := self._mapped(name)) in ("", UNTYPED) else mapped

    def takes(self, name: str) -> bool:
        """Whether a mention of this type can be in a triplet."""
        if self.inventory:
            return not self.known or self.own(name) is not None
        own = self.open(name)
        return any(spec.accepts(own, None) or spec.accepts(None, own) for spec in self.schema)

    def useless_labels(self, types: Collection[str]) -> list[LabelSpec]:
        """Of a schema, each label that fits no two of these types, since each was asked for. A
        trained component may well be used for some of its labels only."""
        if self.inventory is None:
            pairs = list(product(set(map(self.open, types)), repeat=2))
            return [spec for spec in self.schema if not any(spec.accepts(a, b) for a, b in pairs)]
        known = product(set(filter(None, map(self.own, types))), repeat=2)
        fits = not self.known or any(self.inventory.allowed(*pair).any() for pair in known)
        return [] if fits else list(self.schema)

    def has_label_for(self, types: Collection[str]) -> bool:
        return len(self.useless_labels(types)) < len(self.schema.labels)

    def check(self, types: Collection[str]) -> None:
        """Raise if a finder of just these types leaves a label of no use."""
        if useless := self.useless_labels(types):
            raise never_applies(self.name, map(str, useless), types)

    def check_found(self, found: set[str], offered: Finders | None, seen: Collection[str]) -> None:
        """Hold a Doc's types against those that its pipeline's finder can give. Where that is
        unknown, the types `seen` in the pipeline's Docs so far speak for it."""
        if offered is None:
            if not self.has_label_for(seen):
                self._check_strangers(found)
            return
        if offered.gives_no_others and found <= offered.types:
            self.check(offered.types)
        if not any(map(self.takes, found)):
            self._check_strangers(
                found, offered.types if any(map(self.takes, offered.types)) else ()
            )

    def check_map(self) -> None:
        for target in filter(None, self.type_map.values()):
            if self.known and match_type(target, self.known) is None:
                raise RelvalError(
                    f"type_map names {target!r}, but {self.name} knows only: {_listed(self.known)}"
                )

    def _check_strangers(self, found: Collection[str], expected: Collection[str] = ()) -> None:
        """A Doc's unknown types are no fault where they are `expected` of the finder, are mapped to
        nothing, or are plainly others, as DATE is beside PERSON."""
        speaks_usual = any(map(is_usual_type, self.known)) or any(map(self.takes, found))
        for name in found:
            is_other = name in expected or (speaks_usual and is_usual_type(name))
            if not (is_other or self.takes(name) or match_label(name, self.type_map)):
                raise BadDocumentError(
                    f"{self.name} knows the mention types {_listed(self.known)}, but got only "
                    f"{_listed(found)}. {_ADVICE}"
                )

    def _mapped(self, name: str) -> str:
        return self.type_map.get(match_label(name, self.type_map) or name) or name


def never_applies(name: str, needs: Iterable[str], found: Collection[str]) -> RelvalError:
    """`needs` describes the labels that no two of these types fit."""
    return RelvalError(
        f"{name} can never find {'; '.join(needs)}: it got only {_listed(found)}. {_ADVICE}"
    )


def _listed(types: Collection[str]) -> str:
    return ", ".join("(no type)" if each in ("", UNTYPED) else each for each in sorted(types))
