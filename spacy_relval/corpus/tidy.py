"""What is done to the records of every format: negative labels, repeats, and what was judged."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import replace

import regex

from .parsing.grounding import is_inside_word
from .record import Mention, Record, Relation

NEGATIVE = "judged negative"
NO_LABEL = "no label"
_NEGATIVE_LABELS = frozenset(
    "no none na nil null false norel norelation norelations norelationship unrelated notrelated "
    "notapplicable nota noneoftheabove".split()
)
_FILLER = regex.compile(r"[\s_./#()<>\[\]\p{Dash}]")
_DASHES = regex.compile(r"\p{Dash}+")
_NO_VALUE = ("", "nan", "?")
_NEIGHBOURS = 25
"""Where a record's unrelated pairs must be listed, how many later mentions each is paired with.
To list them all would take the square of a long document's length."""


def means_no_relation(label: str) -> bool:
    """Whether a label is a usual spelling of it: `None`, `N/A`, `no relation`, a dash."""
    return _FILLER.sub("", label).casefold() in _NEGATIVE_LABELS or bool(_DASHES.fullmatch(label))


def tidy(
    record: Record, negative_labels: Collection[str] = (), names: Mapping[str, str] | None = None
) -> None:
    """Take out the relations that can't be gold triplets, and count each.

    `names` renames labels; under "" it gives one to the relations that have none.
    """
    negative = {label.casefold() for label in negative_labels}
    kept: dict[tuple[object, ...], Relation] = {}
    for relation in record.relations:
        written = "" if relation.label.casefold() in _NO_VALUE else relation.label
        relation = replace(relation, label=(names or {}).get(written, written))
        head, label, tail = relation.head, relation.label, relation.tail
        record.mentions += [head, tail]
        if not label:
            record.skip(NO_LABEL, relation.where)
            record.doubt(head, tail)
        elif means_no_relation(label) or negative & {written.casefold(), label.casefold()}:
            record.skipped[f"{NEGATIVE} ({label})"] += 1
            record.denied.append((head, tail))
        elif head.place == tail.place:
            record.skip("head and tail are the same mention", relation.where)
            record.doubt(head, tail)
        elif kept.setdefault((head.place, label, tail.place), relation) is not relation:
            record.skip("repeated", relation.where)
    record.relations = list(kept.values())
    record.mentions += [mention for pair in record.negatives or () for mention in pair]
    record.mentions = list(dict.fromkeys(record.mentions))
    record.notes["mentions that start or end inside a word (if many, the offsets are off)"] += sum(
        is_inside_word(record.text, m.start) or is_inside_word(record.text, m.end)
        for m in record.mentions
    )


def settle(record: Record) -> None:
    """Make a tidy record's `negatives` final: none is related, or may be by a lost relation."""
    if record.negatives is None and not record.doubts:
        return
    related = {(relation.head.place, relation.tail.place) for relation in record.relations}

    def may_be_related(head: Mention, tail: Mention) -> bool:
        ways = ((one, other) for one in (head.place, None) for other in (tail.place, None))
        return not record.doubts.isdisjoint(ways)

    def stands(head: Mention, tail: Mention) -> bool:
        pair = head.place, tail.place
        if pair in related or not record.doubts.isdisjoint((pair, pair[::-1])):
            return False
        # The reverse of a relation is unrelated only for want of a relation of its own.
        return pair[::-1] not in related or not may_be_related(head, tail)

    if record.negatives is None:
        record.negatives = [
            way
            for one, other in _neighbours(record)
            if not may_be_related(one, other) and not may_be_related(other, one)
            for way in ((one, other), (other, one))
        ]
    pairs = dict.fromkeys([*record.negatives, *record.denied])
    record.negatives = [pair for pair in pairs if stands(*pair)]


def _neighbours(record: Record) -> Iterator[tuple[Mention, Mention]]:
    mentions = sorted({mention.place: mention for mention in reversed(record.mentions)}.values())
    for i, one in enumerate(mentions):
        yield from ((one, other) for other in mentions[i + 1 : i + 1 + _NEIGHBOURS])
