"""What is done to the records of every format: negative labels, repeats and self-relations."""

from collections.abc import Collection, Mapping
from dataclasses import replace

from .locate import is_inside_word
from .record import Mention, Record, Relation

NEGATIVE = "judged negative"
NO_LABEL = "no label"


def _place(mention: Mention) -> tuple[int, int]:
    return mention.start, mention.end


def tidy(record: Record, negative_labels: Collection[str], names: Mapping[str, str]) -> None:
    """Take out the relations that can't be gold triplets, and count each.

    `names` renames labels; under "" it gives one to the relations that have none.
    """
    negative = {label.casefold() for label in negative_labels}
    kept: dict[tuple[object, ...], Relation] = {}
    for relation in record.relations:
        is_negative = relation.label.casefold() in negative
        relation = replace(relation, label=names.get(relation.label, relation.label))
        head, label, tail = relation.head, relation.label, relation.tail
        record.mentions += [head, tail]
        if not label:
            record.skip(NO_LABEL, relation.where)
        elif is_negative or label.casefold() in negative:
            record.skipped[f"{NEGATIVE} ({label})"] += 1
            if record.negatives is not None:
                record.negatives.append((head, tail))
        elif _place(head) == _place(tail):
            record.skip("head and tail are the same mention", relation.where)
        elif kept.setdefault((_place(head), label, _place(tail)), relation) is not relation:
            record.skip("repeated", relation.where)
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
    record.notes["mentions that start or end inside a word (if many, the offsets are off)"] += sum(
        is_inside_word(record.text, m.start) or is_inside_word(record.text, m.end)
        for m in record.mentions
    )
