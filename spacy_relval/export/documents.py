"""A text with its triplets as plain offsets: what pages and graphs are made from."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace

from spacy.tokens import Doc, Span

from ..doc.triplets import Triplet
from ..errors import RelvalError
from ..gold import MENTIONS_KEY, UNTYPED, unique_mentions
from .visible import for_utf8


@dataclass(frozen=True)
class Phrase:
    """A mention, or with `span` None a head or tail that is not in the text."""

    text: str
    span: tuple[int, int] | None
    type: str | None = None


@dataclass(frozen=True)
class PlainTriplet:
    """A triplet, with all the sources that proposed it."""

    head: Phrase
    label: str
    tail: Phrase
    score: float | None = None
    sources: tuple[str, ...] = ()
    validity: float | None = None
    valid: bool | None = None
    evidence: tuple[int, int] | None = None
    reason: str | None = None

    @property
    def in_text(self) -> bool:
        return self.head.span is not None and self.tail.span is not None


@dataclass
class Document:
    name: str
    where: str
    """File and record, as an error message names them."""
    text: str
    mentions: list[Phrase]
    claims: list[PlainTriplet]
    file: str | None = None
    sentence_starts: list[int] | None = field(default=None, repr=False)
    lang: str = "en"


def unique_claims(claims: Iterable[PlainTriplet]) -> list[PlainTriplet]:
    """One claim for a triplet that several sources proposed. The most favourable verdict wins."""
    groups: dict[object, list[PlainTriplet]] = {}
    for claim in claims:
        key = claim.head.span or claim.head.text, claim.label, claim.tail.span or claim.tail.text
        groups.setdefault(key, []).append(claim)
    return [
        replace(
            max(group, key=lambda c: (c.valid is True, c.valid is False, c.validity or 0)),
            score=max((c.score for c in group if c.score is not None), default=None),
            sources=tuple(dict.fromkeys(source for c in group for source in c.sources)),
        )
        for group in groups.values()
    ]


def from_docs(docs: Doc | Iterable[Doc]) -> Iterator[Document]:
    if isinstance(docs, Doc | Span | str | dict) or not isinstance(docs, Iterable):
        docs = [docs]  # type: ignore[list-item]
    for number, doc in enumerate(docs, 1):
        if not isinstance(doc, Doc):
            raise RelvalError(f"Expected a Doc or several Docs, but got a {type(doc).__name__}")
        yield from_doc(doc, f"document {number}")


def from_doc(doc: Doc, where: str) -> Document:
    validated = [replace(triplet, valid=True) for triplet in doc._.validated_triplets]
    mentions = unique_mentions([*doc.spans.get(MENTIONS_KEY, ()), *doc.ents])
    has_sentences = doc.has_annotation("SENT_START")
    return Document(
        name=where,
        where=where,
        text=doc.text,
        mentions=[_phrase(span) for span in mentions],
        claims=unique_claims(map(_claim, [*doc._.triplets, *validated])),
        sentence_starts=[sentence.start_char for sentence in doc.sents] if has_sentences else None,
        lang=doc.lang_ or "en",
    )


def _phrase(span: Span) -> Phrase:
    kind = None if span.label_ in ("", UNTYPED) else span.label_
    return Phrase(span.text, (span.start_char, span.end_char), kind)


def _claim(triplet: Triplet) -> PlainTriplet:
    evidence = triplet.evidence
    return PlainTriplet(
        head=_phrase(triplet.head),
        label=for_utf8(triplet.label),
        tail=_phrase(triplet.tail),
        score=triplet.score,
        sources=(for_utf8(triplet.source),) if triplet.source else (),
        validity=triplet.validity,
        valid=triplet.valid,
        evidence=None if evidence is None else (evidence.start_char, evidence.end_char),
        reason=triplet.reason and for_utf8(triplet.reason),
    )
