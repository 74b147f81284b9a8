"""`Triplet`, and the Doc extensions that hold triplets."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from typing import Any, NoReturn

from spacy.tokens import Doc, Span

from ..errors import RelvalError
from . import storage

Offsets = tuple[int, int]
PairKey = tuple[Offsets, Offsets]
TripletKey = tuple[Offsets, str, Offsets]


def offsets(span: Span) -> Offsets:
    return span.start_char, span.end_char


def pair_key(one: Span, other: Span) -> PairKey:
    """The same key for a pair of mentions in either order."""
    first, second = sorted((offsets(one), offsets(other)))
    return first, second


@dataclass(frozen=True, eq=False)
class Triplet:
    """The statement that `head` stands in the relation `label` to `tail`.

    Two triplets are equal when their labels and their mentions' character offsets are.
    """

    head: Span
    label: str
    tail: Span
    score: float | None = None
    source: str | None = None
    validity: float | None = None
    valid: bool | None = None
    evidence: Span | None = field(default=None, repr=False)
    reason: str | None = field(default=None, repr=False)

    def __post_init__(self) -> None:
        for role, span in (("head", self.head), ("tail", self.tail)):
            if not isinstance(span, Span) or not len(span):
                raise RelvalError(
                    f"A triplet's {role} must be a Span of one token or more, such as doc[0:2], "
                    f"but is {span!r} ({type(span).__name__})"
                )
        if not isinstance(self.label, str) or not self.label:
            raise RelvalError(f"A triplet's label must be a non-empty string, not {self.label!r}")

    @property
    def key(self) -> TripletKey:
        return offsets(self.head), self.label, offsets(self.tail)

    def __eq__(self, other: object) -> bool:
        return self.key == other.key if isinstance(other, Triplet) else NotImplemented

    def __hash__(self) -> int:
        return hash(self.key)

    def reversed(self) -> "Triplet":
        return replace(self, head=self.tail, tail=self.head)

    def to_json(self) -> dict[str, Any]:
        """The triplet as it stands in native JSONL."""
        row = {**_plain(self), "head": span_json(self.head), "tail": span_json(self.tail)}
        if self.evidence is not None:
            row["evidence"] = {"start": self.evidence.start_char, "end": self.evidence.end_char}
        if self.reason is None:
            del row["reason"]
        return row


def span_json(span: Span) -> dict[str, Any]:
    start, end = offsets(span)
    return {"text": span.text, "start": start, "end": end, "label": span.label_ or None}


def _plain(triplet: Triplet) -> dict[str, Any]:
    """The fields by name, with NumPy's and torch's scalars as Python's, which serialise."""
    row = dict(vars(triplet))
    for name, kind in (("score", float), ("validity", float), ("valid", bool), ("label", str)):
        if row[name] is not None:
            row[name] = kind(row[name])
    return row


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


def read_triplets(doc: Doc, table: str) -> list[Triplet]:
    return [Triplet(**row) for row in storage.read(doc, table)]


def write_triplets(doc: Doc, table: str, triplets: Iterable[Triplet]) -> None:
    storage.write(doc, table, map(_plain, triplets))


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
    new = {(t.key, t.source): t for t in _checked(doc, triplets)}
    old = read_triplets(doc, "triplets")
    write_triplets(doc, "triplets", new.values())

    # What the user took away must not come back through the validated list or a runner-up.
    removed = [t for t in old if (t.key, t.source) not in new]
    gone = {t.key for t in removed} - {key for key, _ in new}
    write_triplets(doc, "validated", [t for t in _get_validated(doc) if t.key not in gone])
    sources = {source for _, source in new}
    edited = {(pair_key(t.head, t.tail), t.source) for t in removed}
    judged = {pair_key(t.head, t.tail) for t in new.values() if t.valid is not None}

    def stays(vote: storage.Row) -> bool:
        pair = pair_key(vote["head"], vote["tail"])
        if vote["stage"] == storage.VERDICT:
            return pair in judged
        return vote["source"] in sources and (pair, vote["source"]) not in edited

    storage.write(doc, "votes", filter(stays, list(storage.read(doc, "votes"))))


def _get_validated(doc: Doc) -> list[Triplet]:
    return _Triplets(read_triplets(doc, "validated"))


def _set_validated(doc: Doc, triplets: Iterable[Triplet]) -> None:
    write_triplets(doc, "validated", dict.fromkeys(_checked(doc, triplets)))


def _get_json(doc: Doc) -> list[dict[str, Any]]:
    return [triplet.to_json() for triplet in _get_triplets(doc)]


Doc.set_extension("triplets", getter=_get_triplets, setter=_set_triplets, force=True)
Doc.set_extension("validated_triplets", getter=_get_validated, setter=_set_validated, force=True)
Doc.set_extension("triplets_json", getter=_get_json, force=True)
