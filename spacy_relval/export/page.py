"""The page that shows mentions in their text, with an arrow for each triplet."""

from bisect import bisect_left
from collections.abc import Iterable, Sequence
from typing import Any

from spacy.tokens import Doc

from ..errors import RelvalError
from .documents import Document, Phrase, PlainTriplet
from .reading import from_docs
from .standalone import Page, assemble

MAX_CHARACTERS = 500_000
MAX_MARKS = 15_000
"""Documents, mentions and triplets together."""


_SHOWN = ("label", "score", "sources", "validity", "valid", "reason")


def render(docs: Doc | Iterable[Doc], *, title: str = "Triplets", force: bool = False) -> Page:
    """A self-contained HTML page of the Docs' mentions and triplets, which Jupyter displays.

    A page too large for a browser is refused, unless `force` is set.
    """
    documents = list(from_docs(docs))
    if not force:
        check_size(documents, "pass docs[:{fitting}]", "force=True")
    return render_documents(documents, title)


def check_size(documents: Sequence[Document], fewer: str, force: str) -> None:
    """`fewer` and `force` are the two ways round, as the caller's user would write them."""
    characters = marks = 0
    for fitting, document in enumerate(documents):
        characters += len(document.text)
        marks += 1 + len(_mentions(document)) + len(document.claims)
        if characters > MAX_CHARACTERS or marks > MAX_MARKS:
            limit = (
                f"{MAX_CHARACTERS:,} characters of text"
                if characters > MAX_CHARACTERS
                else f"{MAX_MARKS:,} documents, mentions and triplets together"
            )
            advice = fewer.format(fitting=fitting) if fitting else "split this document"
            raise RelvalError(
                f"{document.where}: here the page grows too large to open (the limit is {limit}); "
                f"{advice}, or make it anyway with {force}"
            )


def render_documents(documents: Sequence[Document], title: str) -> Page:
    claims = [claim for document in documents for claim in document.claims if claim.in_text]
    data = {"documents": [_document(document) for document in documents], **_slider(claims)}
    return assemble(title, data, styles=["page.css"], scripts=["layout.js", "page.js"])


def _slider(claims: Sequence[PlainTriplet]) -> dict[str, Any]:
    """Which number the slider cuts on, and where it starts."""
    if any(claim.validity is not None for claim in claims):
        return {"measure": "validity", "start": _likely_threshold(claims)}
    scores = [claim.score for claim in claims if claim.score is not None]
    if scores and all(0 <= score <= 1 for score in scores):
        return {"measure": "score", "start": 0}
    return {"measure": None, "start": 0}


def _likely_threshold(claims: Sequence[PlainTriplet]) -> float:
    """Files don't record the validator's threshold: take the one that best fits its verdicts."""
    kept, rejected = (
        sorted(c.validity for c in claims if c.validity is not None and c.valid is verdict)
        for verdict in (True, False)
    )

    def misfit(percent: int) -> tuple[int, int]:
        cut = percent / 100
        wrong = bisect_left(kept, cut) + len(rejected) - bisect_left(rejected, cut)
        return wrong, abs(percent - 50)

    return min(range(101), key=misfit) / 100


def _mentions(document: Document) -> dict[tuple[int, int], str | None]:
    """The type of each marked stretch of text, in text order and outer ones first."""
    types: dict[tuple[int, int], str | None] = {}
    for phrase in [*document.mentions, *(p for c in document.claims for p in (c.head, c.tail))]:
        if phrase.span:
            types[phrase.span] = types.get(phrase.span) or phrase.type
    return dict(sorted(types.items(), key=lambda item: (item[0][0], -item[0][1])))


def _document(document: Document) -> dict[str, Any]:
    mentions = _mentions(document)
    numbers = {span: number for number, span in enumerate(mentions)}

    def end(phrase: Phrase) -> int | str:
        return numbers[phrase.span] if phrase.span else phrase.text

    return {
        "name": document.name,
        "text": document.text,
        "mentions": [[*span, kind] for span, kind in mentions.items()],
        "triplets": [
            {
                **{key: getattr(claim, key) for key in _SHOWN},
                "head": end(claim.head),
                "tail": end(claim.tail),
            }
            for claim in document.claims
        ],
    }
