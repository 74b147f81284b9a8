"""A labelled sentence between the parser and the corpus."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from spacy.tokens import Doc, Span
from spacy.vocab import Vocab

from ..doc.results import set_proposals
from ..doc.triplets import Triplet
from ..doc.votes import PROPOSAL, Option, Vote
from ..gold import MENTIONS_KEY, UNTYPED, set_judged
from .rules.matching import Finding, near_pairs

SOURCE = "seeds"
MentionNumbers = tuple[int, int]
"""The numbers of two mentions, the lower first."""


class TokenMention(NamedTuple):
    start: int
    end: int
    type: str
    lemma: str


def pair_of(finding: Finding) -> MentionNumbers:
    return min(finding.head, finding.tail), max(finding.head, finding.tail)


@dataclass
class Sentence:
    key: str
    words: list[str]
    spaces: list[int]
    mentions: list[TokenMention]
    labels: list[Finding]
    near_misses: list[Finding]
    """Pairs that look related, by their wording, and are not."""
    unrelated: set[MentionNumbers] = field(default_factory=set)
    """Any other pair without a label is unknown: it is neither trained on nor scored."""

    @classmethod
    def from_row(cls, row: dict[str, Any], max_distance: int, thesis: bool) -> Sentence:
        """The thesis takes every match of a seed for a label, and has no negatives."""
        mentions = [TokenMention(*mention) for mention in row["mentions"]]
        findings = [Finding(*finding) for finding in row["findings"]]
        sentence = cls(row["key"], row["words"], row["spaces"], mentions, [], [])
        if thesis:
            first = {pair_of(finding): finding for finding in findings[::-1] if finding.seeded}
            sentence.labels = [first[pair] for pair in sorted(first)]
            return sentence
        sentence.labels = [finding for finding in findings if finding.stated]
        sentence.near_misses = [f for f in findings if f.stated is False and not f.seeded]
        sentence.unrelated = set(near_pairs([m[:2] for m in mentions], max_distance))
        sentence.unrelated -= {pair_of(f) for f in findings if f.stated is not False}
        return sentence

    def lemmas(self, pair: MentionNumbers) -> str:
        """Equal for the same two words in any sentence, in either order."""
        return " | ".join(sorted(self.mentions[i].lemma for i in pair))

    def blank_doc(self, vocab: Vocab) -> tuple[Doc, list[Span]]:
        starts: list[Any] = [True] + [False] * (len(self.words) - 1)
        doc = Doc(vocab, self.words, list(map(bool, self.spaces)), sent_starts=starts)
        return doc, [Span(doc, m.start, m.end, m.type) for m in self.mentions]

    def to_doc(self, vocab: Vocab, thesis: bool) -> Doc:
        """The thesis marks only the labelled pairs, and gives them no types."""
        doc, spans = self.blank_doc(vocab)
        related = set(map(pair_of, self.labels))
        marked: Iterable[int] = range(len(spans))
        if thesis:
            spans = [Span(doc, span.start, span.end, UNTYPED) for span in spans]
            marked = sorted({i for pair in related for i in pair})
        doc.spans[MENTIONS_KEY] = [spans[i] for i in marked]
        doc.set_ents([spans[i] for i in marked], default="missing" if thesis else "outside")
        doc._.triplets = [Triplet(spans[f.head], f.label, spans[f.tail]) for f in self.labels]
        judged = [(spans[i], spans[j]) for i, j in sorted(related | self.unrelated)]
        set_judged(doc, judged + [pair[::-1] for pair in judged])
        votes = {
            pair: Option(f.label, f.head > f.tail, 0.5, False)
            for f in self.near_misses
            if (pair := pair_of(f)) in self.unrelated
        }
        set_proposals(
            doc,
            SOURCE,
            [Vote(spans[i], spans[j], SOURCE, PROPOSAL, 0.5, (o,)) for (i, j), o in votes.items()],
        )
        return doc
