"""Which sentences and labels go into the corpus, and into which part."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from itertools import islice

from ..corpus.split import PARTS
from .sentence import Sentence, pair_of

SHARES = dict(zip(PARTS, (0.8, 0.1, 0.1), strict=True))


def capped(
    sentences: Iterable[Sentence],
    per_pair: int,
    per_label: int,
    counts: Mapping[str, Counter[str]],
    taken: Mapping[str, int] | None = None,
) -> list[Sentence]:
    """0 is no cap. A label past the cap for its pair becomes unknown. One past the cap for its
    label stays if another keeps the sentence, but keeps none itself. `taken` counts towards that
    cap already."""
    of_pair: Counter[tuple[str, str]] = Counter()
    kept = []
    for sentence in sentences:
        labels = []
        for label in sentence.labels:
            counts["distinct"][label.label] += 1
            key = sentence.lemmas(pair_of(label)), label.label
            if not per_pair or of_pair[key] < per_pair:
                labels.append(label)
                of_pair[key] += 1
                counts["pair cap"][label.label] += 1
        totals = counts["label cap"]
        used = (totals[label.label] + (taken or {}).get(label.label, 0) for label in labels)
        if any(not per_label or count < per_label for count in used):
            totals.update(label.label for label in labels)
            sentence.labels = labels
            kept.append(sentence)
    return kept


def negatives(near_misses: Iterable[Sentence], plain: Iterable[Sentence], n: int) -> list[Sentence]:
    """Three in four have a near miss, where there are enough of those."""
    hard, easy = list(islice(near_misses, n)), list(islice(plain, n))
    hard = hard[: max(n - len(easy), n * 3 // 4)]
    return hard + easy[: n - len(hard)]


class Splitter:
    """Each pair of lemmas belongs to the part that first judges it, and each sentence to one part.
    `owners` may start from an earlier corpus, which this one then keeps to."""

    def __init__(self, owners: dict[str, str], by_pair: bool) -> None:
        self.owners, self.by_pair = owners, by_pair
        self.parts: dict[str, list[Sentence]] = {part: [] for part in PARTS}

    def add(self, sentences: Sequence[Sentence], only: str | None = None) -> None:
        """The shares are kept for each label, going by a sentence's first, and for negatives."""
        by_label: defaultdict[str, Counter[str]] = defaultdict(Counter)
        for sentence in sentences:
            sizes = by_label[sentence.labels[0].label if sentence.labels else ""]
            number = sizes.total() + 1
            keys = [sentence.key, *(sentence.lemmas(pair_of(label)) for label in sentence.labels)]
            part = next((self.owners[k] for k in keys if k in self.owners and self.by_pair), None)
            part = only or part or min(PARTS, key=lambda p: sizes[p] - SHARES[p] * number)
            if not self.by_pair or self._claim(sentence, part):
                self.parts[part].append(sentence)
                sizes[part] += 1

    def _claim(self, sentence: Sentence, part: str) -> bool:
        """Leave unknown what another part has. Returns whether anything is left to learn."""

        def is_ours(key: str) -> bool:
            return self.owners.setdefault(key, part) == part

        if not is_ours(sentence.key):
            return False
        sentence.labels = [f for f in sentence.labels if is_ours(sentence.lemmas(pair_of(f)))]
        sentence.unrelated = {pair for pair in sentence.unrelated if is_ours(sentence.lemmas(pair))}
        return bool(sentence.labels or sentence.unrelated)
