"""A few annotated texts beside the distant labels, for wording that the seeds never reach."""

from collections.abc import Collection, Iterator, Sequence
from pathlib import Path

from spacy.language import Language
from spacy.tokens import Span

from ..corpus.formats import find_format
from ..corpus.load import load
from ..corpus.record import Mention as Annotation
from ..corpus.record import Record
from ..pipeline.nouns import THING
from ..pipeline.sentences import Sentences
from .labelling import sentence_row
from .matching import Finding, near_pairs
from .sentence import Sentence


def annotated_sentences(
    paths: Sequence[Path], finder: Language, labels: Collection[str], max_distance: int
) -> tuple[list[Sentence], int]:
    """With the finder's mentions, which the model will meet, in the place of the files'. Also
    returns how many triplets the files have: those of other labels or mentions can't be used."""
    records = [record for path in paths for record in load(path, find_format("jsonl")).records]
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
    for span in spans:
        mentions = list(span.ents)
        sentence = Sentence.from_row(sentence_row(span, []), max_distance, thesis=False)
        marked = [_annotation(record, mention) for mention in mentions]
        sentence.unrelated = set()
        for i, j in near_pairs([(m.start, m.end) for m in mentions], max_distance):
            found = [
                Finding(head, tail, relation.label, False, True)
                for head, tail in ((i, j), (j, i))
                for relation in record.relations
                if (relation.head, relation.tail) == (marked[head], marked[tail])
            ]
            sentence.labels += [finding for finding in found if finding.label in labels]
            # Schemes differ on whether "white marble" gives the marble a colour.
            has_thing = THING in (mentions[i].label_, mentions[j].label_)
            is_judged = record.negatives is None or (marked[i], marked[j]) in record.negatives
            is_seen = (marked[i] and marked[j]) or not record.all_mentions
            if not found and is_seen and has_thing and is_judged:
                sentence.unrelated.add((i, j))
        if sentence.labels or sentence.unrelated:
            yield sentence


def _annotation(record: Record, mention: Span) -> Annotation | None:
    """The one that ends where the mention does, as "pale blue" does for "blue"."""
    ends = [end for relation in record.relations for end in (relation.head, relation.tail)]
    return next((m for m in (*ends, *record.mentions) if m.end == mention.end_char), None)
