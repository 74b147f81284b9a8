"""A pipeline's results on gold Docs, with gold mentions and from raw text."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from typing import Any

from spacy.language import Language
from spacy.scorer import get_ner_prf
from spacy.tokens import Doc
from spacy.training import Example

from ..doc.triplets import Triplet
from ..errors import RelvalError
from ..gold import marks_all_mentions
from ..pipeline.base import RelationPipe
from ..pipeline.candidates.mentions import Finders
from ..pipeline.classifier.component import RelationClassifier
from ..pipeline.metrics import Gold, reliability, score_triplets
from ..pipeline.pipes import pipes_of, relation_pipes, run_with_gold, validates
from ..pipeline.validator.component import RelationValidator

FORMAT = 1


@dataclass
class Run:
    """Gold Docs beside what the pipeline made of them."""

    golds: list[Gold]
    docs: list[Doc]
    proposers: Collection[str]
    validates: bool
    strict: bool

    def predicted(self, doc: Doc) -> list[Triplet]:
        return [triplet for triplet in doc._.triplets if triplet.source in self.proposers]

    def output(self, doc: Doc) -> list[Triplet]:
        return doc._.validated_triplets if self.validates else self.predicted(doc)

    def f1(self, average: str) -> dict[str, float]:
        """In points, for each stage that the pipeline has."""
        scores = self.scores()
        return {stage: 100 * scores[stage][average]["f"] for stage in stages(scores)}

    def outcomes(self) -> list[tuple[float, bool]]:
        """Validity and truth of each proposal and relabel."""
        return [
            (triplet.validity, gold.states(triplet, self.strict))
            for gold, doc in zip(self.golds, self.docs, strict=True)
            for triplet in gold.facts(doc._.triplets).values()
            if triplet.validity is not None
        ]

    def scores(self) -> dict[str, Any]:
        def score(found: Sequence[list[Triplet]]) -> dict[str, Any]:
            scores = score_triplets(zip(self.golds, found, strict=True), self.strict)
            official = {
                "semeval_macro_f1": scores["macro"]["f"],
                "tacred_micro_f1": scores["micro"]["f"],
            }
            return scores | official

        validated = [doc._.validated_triplets for doc in self.docs]
        return {
            "predicted": score([*map(self.predicted, self.docs)]) if self.proposers else None,
            "validated": score(validated) if self.validates else None,
            "calibration": reliability(self.outcomes()) if self.validates else None,
        }


def stages(scores: dict[str, Any]) -> list[str]:
    return [stage for stage, found in scores.items() if found and stage != "calibration"]


def run_on_gold_mentions(nlp: Language, gold: Sequence[Doc]) -> Run:
    pipes: list[Any] = pipes_of(nlp, RelationPipe)
    symmetric = {label for pipe in pipes for label in pipe.schema.symmetric}
    proposers = [pipe.name for pipe in pipes_of(nlp, RelationClassifier)]
    docs = run_with_gold(relation_pipes(nlp), gold)
    return Run([Gold(doc, symmetric) for doc in gold], docs, proposers, validates(nlp), False)


def mention_scores(gold: Sequence[Doc], docs: Sequence[Doc]) -> dict[str, Any]:
    found = get_ner_prf([Example(*pair) for pair in zip(docs, gold, strict=True)])
    return {key: found[f"ents_{key}"] for key in "prf"}


def evaluate_pipeline(nlp: Language, gold: Sequence[Doc]) -> tuple[dict[str, Any], Run]:
    """The metrics, and the run with gold mentions."""
    pipes: list[Any] = pipes_of(nlp, RelationPipe)
    if not pipes:
        raise RelvalError("This pipeline has no relation_classifier or relation_validator")
    if not any(doc._.triplets for doc in gold):
        raise RelvalError("The data has no gold triplets; save it with store_user_data=True")
    validators = pipes_of(nlp, RelationValidator)
    for validator in validators:
        validator.pair_counts.clear()

    given = run_on_gold_mentions(nlp, gold)
    metrics: dict[str, Any] = {"format": FORMAT, "documents": len(gold)}
    metrics |= dict.fromkeys(("validator", "mentions", "end_to_end"))
    if validators:
        counts = validators[-1].pair_counts
        metrics["validator"] = {
            "threshold": validators[-1].threshold,
            "pairs": counts["offered"],
            "pairs_read": counts["read"],
        }
    whole = [i for i, doc in enumerate(gold) if marks_all_mentions(doc)]
    if Finders(nlp, pipes[0].settings.mentions).names and 2 * len(whole) > len(gold):
        docs = list(nlp.pipe((gold[i].text for i in whole), batch_size=64))
        raw = replace(given, golds=[given.golds[i] for i in whole], docs=docs, strict=True)
        metrics["mentions"] = mention_scores([gold[i] for i in whole], docs)
        metrics |= {"end_to_end": raw.scores(), "end_to_end_documents": len(whole)}
    return metrics | {"gold_mentions": given.scores()}, given
