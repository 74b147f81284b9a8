"""What is done to the records of every format: negative labels, repeats and self-relations."""

from collections.abc import Collection

from .record import Mention, Record, Relation

NEGATIVE = "judged negative"


def _place(mention: Mention) -> tuple[int, int]:
    return mention.start, mention.end


def tidy(record: Record, negative_labels: Collection[str]) -> None:
    """Take out the relations that can't be gold triplets, and count each."""
    negative = {label.casefold() for label in negative_labels}
    kept: dict[tuple[object, ...], Relation] = {}
    for relation in record.relations:
        head, label, tail = relation.head, relation.label, relation.tail
        record.mentions += [head, tail]
        if label.casefold() in negative:
            record.skipped[f"{NEGATIVE} ({label})"] += 1
            if record.negatives is not None:
                record.negatives.append((head, tail))
        elif _place(head) == _place(tail):
            record.skipped["head and tail are the same mention"] += 1
        elif kept.setdefault((_place(head), label, _place(tail)), relation) is not relation:
            record.skipped["repeated"] += 1
    record.relations = list(kept.values())
    if record.negatives is not None:
        related = {(head, tail) for head, _, tail in kept}
        record.negatives = [
            (head, tail)
            for head, tail in dict.fromkeys(record.negatives)
            if (_place(head), _place(tail)) not in related
        ]
        record.mentions += [mention for pair in record.negatives for mention in pair]
    record.mentions = list(dict.fromkeys(record.mentions))
