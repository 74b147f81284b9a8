"""What to know about a corpus before training on it, and what to do about each finding."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import combinations

import numpy as np
from spacy.tokens import Doc

from ..doc.sentences import Sentences
from ..doc.triplets import Triplet, pair_key
from ..gold import gold_mentions, judged_pairs, marks_all_mentions
from ..pipeline.candidates.suggester import NearbyPairs
from ..schema.names import letters, look_alikes
from ..terminal import as_text, printable

FEW_EXAMPLES = 20
EXAMPLES_SHOWN = 3
SHORTEST_SHARED = 4
"""Sentences of fewer tokens, such as headings, recur without being a leak."""


class Part:
    """The counts of one DocBin."""

    def __init__(self, name: str, docs: Sequence[Doc], near: NearbyPairs) -> None:
        self.name, self.docs, self.near, self.unrelated_pairs = name, docs, near, 0
        self.triplets, self.unreachable = list[Triplet](), list[Triplet]()
        self.sentences_apart, self.sentences = list[int](), set[str]()
        for doc in docs:
            mentions, triplets, judged = gold_mentions(doc), doc._.triplets, judged_pairs(doc)
            sentences = Sentences(doc, mentions)
            reached = {pair_key(*pair) for pair in near(mentions, sentences)}
            self.triplets += triplets
            self.sentences_apart += [sentences.apart(t.head, t.tail) for t in triplets]
            self.unreachable += [t for t in triplets if t.pair not in reached]
            if judged is not None:
                reached = {pair for pair in reached if pair in judged or pair[::-1] in judged}
            self.unrelated_pairs += len(reached - {t.pair for t in triplets})
            self.sentences.update(
                " ".join(sentence.text.casefold().split())
                for sentence in sentences
                if len(sentence) >= SHORTEST_SHARED
            )


def inspect_corpus(parts: Mapping[str, Sequence[Doc]], near: NearbyPairs) -> str:
    """The first part is taken as the training data."""
    counted = [Part(name, docs, near) for name, docs in parts.items()]
    sections = {
        "Size": _size(counted),
        "Labels": _labels(counted),
        "Type pairs": _type_pairs(counted),
        "Distances": _distances(counted),
        "Gold triplets that no candidate reaches": _unreachable(counted),
        "Conflicting duplicates": _conflicts(counted),
        "Sentences shared between parts": _shared(counted),
    }
    return "\n\n".join("\n".join([f"== {title}", *lines]) for title, lines in sections.items())


def _advice(text: str) -> str:
    return f"What to do: {text}"


def _show(triplet: Triplet) -> str:
    return f"({', '.join(map(printable, (triplet.head.text, triplet.label, triplet.tail.text)))})"


def _size(parts: Sequence[Part]) -> Iterator[str]:
    table = [["part", "documents", "tokens", "triplets", "unrelated pairs"]]
    for part in parts:
        tokens = sum(map(len, part.docs))
        counts = len(part.docs), tokens, len(part.triplets), part.unrelated_pairs
        table.append([part.name, *(f"{count:,}" for count in counts)])
    yield as_text(table)
    if not parts[0].unrelated_pairs:
        yield _advice(
            "no pair is unrelated, so a model will give every pair a label. Mark more mentions, "
            "or name the label that means no relation with --negative-label."
        )
    if not any(map(marks_all_mentions, parts[0].docs)):
        yield "Not all mentions are marked, so no ner is trained and you supply the mentions."


def _labels(parts: Sequence[Part]) -> Iterator[str]:
    counts = [Counter(t.label for t in part.triplets) for part in parts]
    labels = [label for label, _ in sum(counts, Counter[str]()).most_common()]
    rows = [[printable(label), *(f"{count[label]:,}" for count in counts)] for label in labels]
    yield as_text([["label", *(part.name for part in parts)], *rows])
    if rare := [printable(label) for label in labels if counts[0][label] < FEW_EXAMPLES]:
        yield _advice(
            f"{', '.join(rare)}: fewer than {FEW_EXAMPLES} examples in {parts[0].name}. Annotate "
            "more, merge them into another label, or check them zero-shot with a schema."
        )
    for alike in look_alikes(labels, letters):
        names = " and ".join(map(printable, alike))
        yield _advice(f"{names} look like one label. If so, spell them alike.")


def _type_pairs(parts: Sequence[Part]) -> Iterator[str]:
    triplets = [triplet for part in parts for triplet in part.triplets]
    counts = Counter((t.label, t.head.label_, t.tail.label_) for t in triplets)
    totals = Counter(triplet.label for triplet in triplets)
    ranked = sorted(counts.items(), key=lambda item: (item[0][0], -item[1]))
    rows = [[*map(printable, key), f"{count:,}"] for key, count in ranked]
    yield as_text([["label", "head", "tail", "triplets"], *rows], left=(0, 1, 2))
    if odd := [key for key, count in ranked if count < 0.02 * totals[key[0]]]:
        names = ", ".join(f"{label} ({head}, {tail})" for label, head, tail in odd[:EXAMPLES_SHOWN])
        yield _advice(
            f"{len(odd)} type pairs make under 2% of their label, such as {printable(names, 200)}. "
            "Look for a reversed arrow or a wrong type: each one widens the label's candidates."
        )


def _distances(parts: Sequence[Part]) -> Iterator[str]:
    gaps = [_gap(triplet) for part in parts for triplet in part.triplets]
    if not gaps:
        yield _advice("there are no triplets. Convert again, and read the counts that it prints.")
        return
    median, high, most = np.percentile(gaps, [50, 95, 100], method="higher")
    yield f"Tokens between head and tail: median {median}, 95% within {high}, most {most}."
    apart = Counter(min(n, 3) for part in parts for n in part.sentences_apart)
    yield (
        f"Same sentence: {apart[0]:,}; neighbouring: {apart[1]:,}; two apart: {apart[2]:,}; "
        f"further: {apart[3]:,}."
    )


def _gap(triplet: Triplet) -> int:
    head, tail = triplet.head, triplet.tail
    return max(0, head.start - tail.end, tail.start - head.end)


def _unreachable(parts: Sequence[Part]) -> Iterator[str]:
    for part in parts:
        shown = ", ".join(map(_show, part.unreachable[:EXAMPLES_SHOWN]))
        yield f"{part.name}: {len(part.unreachable):,} of {len(part.triplets):,} {shown}".rstrip()
    if missed := [triplet for part in parts for triplet in part.unreachable]:
        window = max(n for part in parts for n in part.sentences_apart)
        distance = max(map(_gap, missed))
        yield _advice(
            f"they count as missed. With sentence_window = {parts[0].near.sentence_window} and "
            f"max_distance = {parts[0].near.max_distance} now, reaching all takes {window} and "
            f"{distance} in the configs. The project widens sentence_window itself, up to 2, "
            "if more than 5% lie outside it."
        )


def _conflicts(parts: Sequence[Part]) -> Iterator[str]:
    """The same pair in the same text, answered in different ways."""
    answers: dict[tuple[str, tuple], set[frozenset]] = defaultdict(set)
    docs = [doc for part in parts for doc in part.docs]
    copies = Counter(doc.text for doc in docs)
    for doc in docs:
        if copies[text := doc.text] < 2:
            continue
        judged, held = judged_pairs(doc), defaultdict(set)
        if judged is None:
            mentions = gold_mentions(doc)
            near = NearbyPairs(2, parts[0].near.max_distance)(mentions, Sentences(doc, mentions))
            judged = {way for pair in near for key in [pair_key(*pair)] for way in (key, key[::-1])}
        for triplet in doc._.triplets:
            held[triplet.key[::2]].add(triplet.label)
        for pair in judged | held.keys():
            answers[text, pair].add(frozenset(held[pair]))
    conflicts = sorted(key for key, found in answers.items() if len(found) > 1)
    yield f"{len(conflicts):,} pairs have different labels in copies of one text."
    for text, pair in conflicts[:EXAMPLES_SHOWN]:
        head, tail = (printable(text[start:end]) for start, end in pair)
        labels = sorted("+".join(sorted(a)) or "no relation" for a in answers[text, pair])
        yield f"  {head} → {tail}: {printable(' or '.join(labels))}, in: {printable(text, 100)}"
    if conflicts:
        yield _advice("settle each and keep one copy, with all its relations.")


def _shared(parts: Sequence[Part]) -> Iterator[str]:
    if len(parts) < 2:
        yield "Name the development and test files too, to compare them."
    leaks = False
    for one, other in combinations(parts, 2):
        shared = sorted(one.sentences & other.sentences)
        leaks = leaks or bool(shared)
        yield f"{one.name} and {other.name}: {len(shared):,}"
        yield from (f"  {printable(sentence, 100)}" for sentence in shared[:EXAMPLES_SHOWN])
    if leaks:
        yield _advice("keep each in one part only, or the scores flatter the model.")
