"""Schemas: the labels, how each is put into words, and which mention types it joins."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import srsly

from ..errors import RelvalError
from ..files import open_text, read_json
from .names import fold, match_label, match_type
from .templates import PLACEHOLDERS, fill, template_from_name

KEYS = ("label", "template", "head_types", "tail_types", "symmetric")
_PLACEHOLDER = re.compile(r"\{ *(head|tail) *\}", re.IGNORECASE | re.ASCII)
_TRUTHS = {"true": True, "yes": True, "false": False, "no": False}
SchemaSource = str | Path | Sequence[Mapping[str, Any]]


@dataclass(frozen=True)
class LabelSpec:
    label: str
    templates: tuple[str, ...] = ()
    head_types: tuple[str, ...] | None = None
    tail_types: tuple[str, ...] | None = None
    symmetric: bool | None = None

    def accepts(self, head_type: str | None, tail_type: str | None, exact: bool = False) -> bool:
        """Whether mentions of these types can stand in this relation. None fits anywhere."""

        def fits(head: str | None, tail: str | None) -> bool:
            return all(
                found is None
                or wanted is None
                or (found in wanted if exact else match_type(found, wanted) is not None)
                for found, wanted in ((head, self.head_types), (tail, self.tail_types))
            )

        return fits(head_type, tail_type) or (bool(self.symmetric) and fits(tail_type, head_type))

    def __str__(self) -> str:
        head, tail = (" or ".join(types or ["any"]) for types in (self.head_types, self.tail_types))
        return f"{self.label} ({head} to {tail})"

    def sentences(self, head: str, tail: str) -> list[str]:
        """The triplet in words, once for each template."""
        templates = self.templates or (template_from_name(self.label),)
        return [fill(template, head, tail) for template in templates]

    def to_json(self) -> dict[str, Any]:
        values = (self.label, self.templates or None, self.head_types, self.tail_types)
        return {
            key: list(value) if isinstance(value, tuple) else value
            for key, value in zip(KEYS, (*values, self.symmetric), strict=True)
            if value is not None
        }


class Schema:
    """It knows a label in any letter case, and with or without its `_`, `-` and spaces."""

    def __init__(self, specs: Iterable[LabelSpec] = ()) -> None:
        self._specs = {spec.label: spec for spec in specs}

    def __iter__(self) -> Iterator[LabelSpec]:
        return iter(self._specs.values())

    def __contains__(self, label: str) -> bool:
        return match_label(label, self._specs) is not None

    def __getitem__(self, label: str) -> LabelSpec:
        """A label outside the schema has no templates and takes any types."""
        return self._specs.get(match_label(label, self._specs) or label) or LabelSpec(label)

    @property
    def labels(self) -> tuple[str, ...]:
        return tuple(self._specs)

    @property
    def symmetric(self) -> set[str]:
        return {spec.label for spec in self if spec.symmetric}

    @property
    def types(self) -> set[str]:
        return {name for s in self for name in (*(s.head_types or ()), *(s.tail_types or ()))}

    def to_json(self) -> list[dict[str, Any]]:
        return [spec.to_json() for spec in self]


def load_schema(source: SchemaSource) -> Schema:
    """Read and check a list of records, or a JSON or YAML file that holds one."""
    where, records = "schema", source
    if isinstance(source, str | Path):
        where, records = str(source), _read_file(Path(source))
    if not isinstance(records, list | tuple):
        raise RelvalError(f'{where}: expected a list of records such as {{"label": "works_for"}}')
    specs: dict[str, LabelSpec] = {}
    for number, record in enumerate(records, 1):
        spec = _parse(record, f"{where}, record {number}")
        if spec.label in specs:
            raise RelvalError(f"{where}, record {number}: the label {spec.label!r} is repeated")
        specs[spec.label] = spec
    return Schema(specs.values())


def _read_file(path: Path) -> Any:
    if not path.is_file():
        raise RelvalError(f"{path}: no such schema file")
    if path.suffix.lower() not in (".yml", ".yaml"):
        return read_json(path)
    with open_text(path) as stream:
        text = stream.read()
    try:
        return srsly.yaml_loads(text)
    except ValueError as error:
        raise RelvalError(
            f"{path}: {' '.join(str(error).split())} (a template that starts with {{ needs quotes)"
        ) from None


def _parse(record: Any, where: str) -> LabelSpec:
    if not isinstance(record, Mapping):
        raise RelvalError(f"{where}: expected a record with a label, found {record!r}")
    for key in record:
        if match_label(str(key), KEYS) is None:
            raise RelvalError(f"{where}: unknown key {key!r}; the keys are {', '.join(KEYS)}")
    if len(set(map(fold, record))) < len(record):
        raise RelvalError(f"{where}: a key is given twice, in two spellings")
    record = {match_label(key, KEYS): value for key, value in record.items()}
    label = record.get("label")
    if not isinstance(label, str) or not label.strip():
        raise RelvalError(f"{where}: label must be a non-empty string, not {label!r}")
    where = f"{where} ({label})"
    templates, head_types, tail_types = (_strings(record, key, where) for key in KEYS[1:4])
    templates = tuple(_PLACEHOLDER.sub(lambda m: f"{{{m[1].lower()}}}", t) for t in templates or ())
    for template in templates:
        for placeholder in PLACEHOLDERS:
            if placeholder not in template:
                raise RelvalError(f"{where}: the template {template!r} lacks {placeholder}")
    symmetric = record.get("symmetric")
    if isinstance(symmetric, str):  # YAML 1.2 reads yes and no as text
        symmetric = _TRUTHS.get(symmetric.lower(), symmetric)
    if not isinstance(symmetric, bool | None):
        raise RelvalError(f"{where}: symmetric must be true or false, not {symmetric!r}")
    return LabelSpec(label, templates, head_types, tail_types, symmetric)


def _strings(record: Mapping[str, Any], key: str, where: str) -> tuple[str, ...] | None:
    value = record.get(key)
    if value is None:
        return None
    values = value
    if isinstance(value, str):
        values = (
            [value] if key == "template" else re.findall(r"[^\s,;|](?:[^,;|]*[^\s,;|])?", value)
        )
    if not isinstance(values, list | tuple) or not all(isinstance(v, str) for v in values):
        raise RelvalError(f"{where}: {key} must be a string or a list of strings, not {value!r}")
    return tuple(values) or None
