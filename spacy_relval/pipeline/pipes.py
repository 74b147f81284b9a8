"""Running a pipeline's relation components on gold mentions: to score them, and to calibrate."""

from collections.abc import Iterable, Sequence
from typing import Any, TypeVar

from spacy.language import Language
from spacy.tokens import Doc
from spacy.util import minibatch

from ..errors import RelvalError
from .classifier.component import RelationClassifier
from .scorer import unannotated
from .validator.component import RelationValidator
from .voter import RelationVoter

T = TypeVar("T")


def relation_pipes(nlp: Language) -> list[Any]:
    kinds = RelationClassifier | RelationValidator | RelationVoter
    return [pipe for _, pipe in nlp.pipeline if isinstance(pipe, kinds)]


def pipes_of(nlp: Language, kind: type[T]) -> list[T]:
    return [pipe for _, pipe in nlp.pipeline if isinstance(pipe, kind)]


def run_with_gold(pipes: Iterable[Any], gold: Sequence[Doc]) -> list[Doc]:
    """Copies of the gold Docs that hold these components' results in the place of the gold."""
    docs = [unannotated(doc) for doc in gold]
    for pipe in pipes:
        for batch in minibatch(range(len(docs)), 512):
            pipe.run_with_gold([docs[i] for i in batch], [gold[i] for i in batch])
    return docs


def calibrate(nlp: Language, gold: Iterable[Doc], precision: float | None = None) -> None:
    """Fit each validator's probabilities and threshold on gold development Docs, behind the
    pipeline's classifiers. The threshold gives the best F1, or else `precision`."""
    gold, validators = list(gold), pipes_of(nlp, RelationValidator)
    if not validators:
        raise RelvalError("This pipeline has no relation_validator to calibrate")
    docs = run_with_gold(pipes_of(nlp, RelationClassifier), gold)
    for validator in validators:
        validator.calibrate(docs, gold)
        validator.configure(precision=precision)
