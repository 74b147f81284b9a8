"""`relation_voter`: decides by a vote among classifiers, or among validators."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any

from spacy.language import Language
from spacy.tokens import Doc
from spacy.training import Example

from ..errors import RelvalError, check_choice
from ..triplets import Triplet, TripletKey
from ..votes import PROPOSAL, VERDICT, Vote, votes_by_pair
from .results import set_verdicts
from .scorer import gold_runs, score_weights, spacy_scores
from .sentences import Sentences

STAGES = {"classifiers": PROPOSAL, "validators": VERDICT}


@dataclass
class RelationVoter:
    name: str
    over: str
    method: str

    def __post_init__(self) -> None:
        check_choice("over", self.over, STAGES)
        check_choice("method", self.method, ("majority", "average"))

    def __call__(self, doc: Doc) -> Doc:
        by_pair, triplets = votes_by_pair(doc, STAGES[self.over]), doc._.triplets
        if triplets and not by_pair and self.over == "validators":
            raise RelvalError(f"{self.name} must come after the validators that it counts")
        verdicts: dict[TripletKey, Triplet] = {
            t.key: replace(t, validity=0.0, valid=False, reason=f"none of the {self.over} gave it")
            for t in triplets
        }
        sentences = Sentences(doc, [m for t in triplets for m in (t.head, t.tail)])
        count = _majority if self.method == "majority" else _average
        for votes in by_pair.values():
            shares, winners = count(votes)
            evidence = sentences.around(votes[0].head, votes[0].tail) if shares else None
            for t, share in shares.items():
                verdicts[t.key] = replace(t, validity=share, valid=t in winners, evidence=evidence)
        set_verdicts(doc, self.name, verdicts)
        return doc

    def run_with_gold(self, docs: Sequence[Doc], gold: Sequence[Doc]) -> None:
        for doc in docs:
            self(doc)

    def score(self, examples: Iterable[Example], **kwargs: Any) -> dict[str, Any]:
        examples = list(examples)
        self.run_with_gold(gold_runs(examples), ())
        return spacy_scores("val", "validated_triplets", examples, ())


def _majority(votes: Sequence[Vote]) -> tuple[dict[Triplet, float], set[Triplet]]:
    """The answer given most often wins, "no relation" included; the surer one breaks a tie."""
    support: dict[frozenset[Triplet], list[float]] = defaultdict(list)
    for vote in votes:
        sureness = min((t.score or 0.0 for t in vote.chosen), default=vote.none)
        support[frozenset(vote.chosen)].append(sureness)
    answer = max(support, key=lambda answer: (len(support[answer]), sum(support[answer])))
    counts = Counter(triplet for vote in votes for triplet in vote.chosen)
    shares = {triplet: count / len(votes) for triplet, count in counts.items()}
    return shares, {*answer, *(triplet for triplet, share in shares.items() if share > 0.5)}


def _average(votes: Sequence[Vote]) -> tuple[dict[Triplet, float], set[Triplet]]:
    """The highest mean probability wins, and so does any above a half."""
    means: dict[Triplet, float] = defaultdict(float)
    for vote in votes:
        for option in vote.options:
            means[vote.triplet(option)] += option.probability / len(votes)
    best = max([sum(vote.none for vote in votes) / len(votes), *means.values()])
    return means, {triplet for triplet, mean in means.items() if mean == best or mean > 0.5}


@Language.factory(
    "relation_voter",
    default_config={"over": "classifiers", "method": "majority"},
    assigns=["doc._.triplets", "doc._.validated_triplets"],
    default_score_weights=score_weights("val"),
)
def make_voter(nlp: Language, name: str, over: str, method: str) -> RelationVoter:
    return RelationVoter(name, over, method)
