"""A few annotated texts beside the distant labels, for wording that the seeds never reach."""

from collections.abc import Collection, Iterator, Sequence
from pathlib import Path

from more_itertools import map_reduce
from spacy.language import Language
from spacy.tokens import Span

from ..corpus.load import load_native
from ..corpus.record import Record
from ..doc.sentences import Sentences
from ..pipeline.noun_mentions import THING
from .labelling import sentence_row
from .rules.matching import Finding, near_pairs
from .sentence import Sentence


def annotated_sentences(
    paths: Sequence[Path], finder: Language, labels: Collection[str], max_distance: int
) -> tuple[list[Sentence], int]:
    """With the finder's mentions, which the model will meet, in the place of the files'. Also
    returns how many triplets the files have: those of other labels or mentions can't be used."""
    records = [record for path in paths for record in load_native(path)]
    sentences = [
        sentence
        for record, doc in zip(records, finder.pipe(r.text for r in records), strict=True)
        for sentence in _carried_over(record, list(Sentences(doc, doc.ents)), labels, max_distance)
    ]
    has_labels = any(sentence.labels for sentence in sentences)
    return sentences * has_labels, sum(len(record.relations) for record in records)


def _carried_over(
    record: Record, spans: list[Span], labels: Collection[str], max_distance: int
) -> Iterator[Sentence]:
    # A mention stands for the annotation that ends where it does, as "blue" does for "pale blue".
    ends = [end for relation in record.relations for end in (relation.head, relation.tail)]
    by_end = {annotation.end: annotation for annotation in reversed([*ends, *record.mentions])}
    related: dict[object, list[str]]
    related = map_reduce(record.relations, lambda r: (r.head, r.tail), lambda r: r.label)
    negatives = set(record.negatives or ())
    for span in spans:
        mentions = list(span.ents)
        sentence = Sentence.from_row(sentence_row(span, []), max_distance, thesis=False)
        marked = [by_end.get(mention.end_char) for mention in mentions]
        sentence.unrelated = set()
        for i, j in near_pairs([(m.start, m.end) for m in mentions], max_distance):
            found = [
                Finding(head, tail, label, False, True)
                for head, tail in ((i, j), (j, i))
                for label in related.get((marked[head], marked[tail]), ())
            ]
            sentence.labels += [finding for finding in found if finding.label in labels]
            # Schemes differ on whether "white marble" gives the marble a colour.
            has_thing = THING in (mentions[i].label_, mentions[j].label_)
            is_judged = record.negatives is None or (marked[i], marked[j]) in negatives
            is_seen = (marked[i] and marked[j]) or not record.all_mentions
            if not found and is_seen and has_thing and is_judged:
                sentence.unrelated.add((i, j))
        if sentence.labels or sentence.unrelated:
            yield sentence
