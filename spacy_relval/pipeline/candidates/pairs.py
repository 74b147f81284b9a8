"""From a Doc's mentions to the pairs that a component asks about."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from spacy.tokens import Doc, Span
from spacy.training import Example

from spacy_relval_plugin.settings import Settings

from ...doc.sentences import Sentences
from ...doc.triplets import PairKey, offsets, pair_key
from ...errors import BadDocumentError, RelvalError
from ...gold import gold_mentions, judged_pairs, unique_mentions
from ...models.pairs import Pair
from .mentions import find_mentions
from .suggester import NearbyPairs, Suggester
from .types import MentionTypes


@dataclass
class Candidates:
    settings: Settings
    types: MentionTypes
    marks_mentions: bool
    """Whether a pair comes with all of its Doc's mentions."""

    def __post_init__(self) -> None:
        window, distance = self.settings.sentence_window, self.settings.max_distance
        self.suggester: Suggester = self.settings.suggester or NearbyPairs(window, distance)

    def __call__(self, doc: Doc) -> list[Pair]:
        return self.pairs(doc, find_mentions(doc, self.settings.mentions))

    def gold_mentions(self, doc: Doc) -> list[Span]:
        source = self.settings.mentions
        return gold_mentions(doc, () if source == "ents" else self._found(doc))

    def training_mentions(self, example: Example) -> list[Span]:
        """The gold ones, and the others that an annotating component has found."""
        predicted, mentions = example.predicted, self.gold_mentions(example.reference)
        if not (predicted.spans or any(map(predicted.has_annotation, ("ENT_IOB", "POS", "DEP")))):
            return mentions
        found = example.get_aligned_spans_x2y(self._found(predicted), allow_overlap=True)
        return unique_mentions([*mentions, *found])

    def suggested(
        self, mentions: Sequence[Span], sentences: Sentences, is_gold: bool
    ) -> list[tuple[Span, Span]]:
        """Each pair once, with the earlier mention first. A sentence with too many, such as a table
        that has lost its layout, is refused, unless it is annotated: that is the user's choice."""
        own, limit = {offsets(mention): mention for mention in mentions}, self.settings.max_pairs
        pairs: dict[PairKey, tuple[Span, Span]] = {}
        counts: Counter[int] = Counter()
        for one, other in self.suggester(mentions, sentences):
            key = pair_key(one, other)
            if key[0] not in own or key[1] not in own:
                raise RelvalError(f"The suggester must pair mentions, but gave {one!r}, {other!r}")
            if key in pairs or key[0] == key[1]:
                continue
            pairs[key] = own[key[0]], own[key[1]]
            counts[number := sentences.number(pairs[key][0].start)] += 1
            if counts[number] > limit and not is_gold:
                opening = sentences.doc[sentences.starts[number] :][:6]
                raise BadDocumentError(
                    f"The sentence at character {opening.start_char:,} ({opening.text[:60]!r}…) "
                    f"has over {limit:,} pairs of mentions. Split it into sentences, or raise "
                    "max_pairs"
                )
        return list(pairs.values())

    def pairs(
        self, doc: Doc, mentions: Sequence[Span], gold: Doc | None = None, typed: bool = True
    ) -> list[Pair]:
        """For a trained component: those that a label fits, and with `gold` that it judges."""
        inventory = self.types.inventory
        assert inventory is not None
        types = {offsets(mention): self.types.own(mention.label_) for mention in mentions}
        known = [m for m in mentions if types[offsets(m)] or not inventory.types]
        if len(known) < 2:
            return []
        marked = [(m, types[offsets(m)]) for m in known] if self.marks_mentions else []
        sentences = Sentences(doc, mentions)
        judged = None if gold is None else judged_pairs(gold)
        pairs = []
        for one, other in self.suggested(known, sentences, gold is not None):
            key = offsets(one), offsets(other)
            pair_types = (types[key[0]], types[key[1]]) if typed else (None, None)
            allowed = inventory.allowed(*pair_types)
            if judged is not None:
                allowed = allowed & inventory.judged(key, judged)
            if allowed.any():
                context = sentences.around(one, other)
                pairs.append(Pair(one, other, context, pair_types, allowed, marked))
        return pairs

    def _found(self, doc: Doc) -> list[Span]:
        source = self.settings.mentions
        can_find = source != "noun_chunks" or doc.has_annotation("DEP")
        return find_mentions(doc, source) if can_find else []
