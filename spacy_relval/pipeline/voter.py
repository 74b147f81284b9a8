"""`relation_voter`: decides by a vote among classifiers, or among validators."""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

from spacy.tokens import Doc
from spacy.training import Example

from ..doc.results import set_verdicts, with_verdict
from ..doc.sentences import Sentences
from ..doc.triplets import PairKey, Triplet, TripletKey, fact_key
from ..doc.votes import PROPOSAL, VERDICT, Option, Vote, mean_probabilities, read_votes
from ..errors import RelvalError, check_choice
from .scorer import score_component

STAGES = {"classifiers": PROPOSAL, "validators": VERDICT}


@dataclass
class RelationVoter:
    name: str
    over: str
    method: str
    scorer: Callable | None = None

    def __post_init__(self) -> None:
        check_choice("over", self.over, STAGES)
        check_choice("method", self.method, ("majority", "average"))

    def __call__(self, doc: Doc) -> Doc:
        votes = [
            v for v in read_votes(doc) if v.stage == STAGES[self.over] and v.source != self.name
        ]
        triplets = [t for t in doc._.triplets if t.source != self.name]
        if triplets and not votes and self.over == "validators":
            raise RelvalError(f"{self.name} must come after the validators that it counts")
        symmetric = _symmetric([doc])
        sentences = Sentences(doc, [m for t in triplets for m in (t.head, t.tail)])
        count = _majority if self.method == "majority" else _average
        counted: dict[TripletKey, Triplet] = {}
        for ballot in self._ballots(votes, symmetric):
            shares, winners = count(ballot)
            evidence = sentences.around(ballot[0].head, ballot[0].tail) if shares else None
            for t, share in shares.items():
                counted[t.key] = replace(t, validity=share, valid=t in winners, evidence=evidence)
        verdicts = {}
        for t in triplets:
            nobody = replace(
                t, validity=0.0, valid=False, reason=f"none of the {self.over} gave it"
            )
            verdicts[t.key] = with_verdict(t, counted.get(fact_key(t, symmetric), nobody))
        on_doc = {fact_key(t, symmetric) for t in triplets}
        others = [verdict for key, verdict in counted.items() if key not in on_doc]
        is_final = self.over == "validators"
        set_verdicts(doc, self.name, [*verdicts.values(), *others], symmetric, is_final=is_final)
        return doc

    def _ballots(self, votes: Sequence[Vote], symmetric: Collection[str]) -> Iterator[list[Vote]]:
        """The votes on each pair. A validator that cast none has not passed its triplets."""
        by_pair: dict[PairKey, dict[str, Vote]] = defaultdict(dict)
        for vote in votes:
            by_pair[vote.pair][vote.source] = _one_way(vote, symmetric)
        validators = {vote.source for vote in votes if vote.stage == VERDICT}
        for cast in by_pair.values():
            silent = replace(next(iter(cast.values())), none=1.0, options=())
            yield [*cast.values(), *[silent] * len(validators - cast.keys())]

    def run_with_gold(self, docs: Sequence[Doc], gold: Sequence[Doc]) -> None:
        for doc in docs:
            self(doc)

    def score(self, examples: Iterable[Example], **kwargs: Any) -> dict[str, Any]:
        return score_component(self, examples, _symmetric, kwargs)


def _symmetric(docs: Iterable[Doc]) -> set[str]:
    votes = (vote for doc in docs for vote in read_votes(doc))
    return {option.label for vote in votes for option in vote.options if option.symmetric}


def _one_way(vote: Vote, symmetric: Collection[str]) -> Vote:
    """With each symmetric label once, in text order."""
    options: dict[tuple[str, bool], Option] = {}
    for option in sorted(vote.options, key=lambda o: (not o.chosen, -o.probability)):
        option = option._replace(reversed=option.reversed and option.label not in symmetric)
        options.setdefault((option.label, option.reversed), option)
    return replace(vote, options=tuple(sorted(options.values())))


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
    means, best = mean_probabilities(votes)
    return means, {triplet for triplet, mean in means.items() if mean == best or mean > 0.5}
