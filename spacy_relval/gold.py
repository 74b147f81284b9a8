"""What an annotated Doc says beside its triplets: its mentions, and which pairs were judged."""

from collections.abc import Iterable

from more_itertools import unique_everseen
from spacy.tokens import Doc, Span

from .doc import storage
from .doc.triplets import PairKey, offsets

MENTIONS_KEY = "mentions"
"""The span group with all of a gold Doc's mentions; `doc.ents` can't hold the nested ones."""

UNTYPED = "ENTITY"
"""The type of a mention whose corpus gives it none."""


def set_judged(doc: Doc, pairs: Iterable[tuple[Span, Span]]) -> None:
    """Record that only these (head, tail) pairs, and those of the triplets, were judged."""
    # A row from a mention to itself says "only some pairs" where the list is empty.
    pairs = list(pairs) or [(doc[:1], doc[:1])] * bool(len(doc))
    storage.write(doc, judged=[{"head": head, "tail": tail} for head, tail in pairs])


def judged_pairs(doc: Doc) -> set[PairKey] | None:
    """The (head, tail) offsets of the pairs that were judged, or None if all were."""
    rows = list(storage.read(doc, "judged"))
    if not rows:
        return None
    pairs = {(offsets(row["head"]), offsets(row["tail"])) for row in rows}
    pairs |= {(offsets(t.head), offsets(t.tail)) for t in doc._.triplets}
    return {(head, tail) for head, tail in pairs if head != tail}


def gold_mentions(doc: Doc, found: Iterable[Span] = ()) -> list[Span]:
    """All mentions of a gold Doc in text order: `found`, or else those it stores, and any that
    only its triplets and judged pairs name."""
    spans = list(found) or list(doc.spans.get(MENTIONS_KEY) or doc.ents)
    spans += [span for t in doc._.triplets for span in (t.head, t.tail)]
    for row in storage.read(doc, "judged"):
        if offsets(row["head"]) != offsets(row["tail"]):
            spans += [row["head"], row["tail"]]
    return unique_mentions(spans)


def unique_mentions(spans: Iterable[Span]) -> list[Span]:
    """In text order, and of several mentions with the same offsets the first."""
    return sorted(unique_everseen(filter(len, spans), offsets), key=offsets)


def marks_all_mentions(doc: Doc) -> bool:
    """Whether a token outside every mention is known to be no mention, as `ner` needs."""
    return doc.has_annotation("ENT_IOB", require_complete=True)
