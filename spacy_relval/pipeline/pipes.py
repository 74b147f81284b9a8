"""A pipeline's relation components together: finding, configuring and calibrating them."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from spacy.language import Language
from spacy.tokens import Doc
from spacy.util import minibatch

from ..errors import RelvalError
from .base import RelationPipe
from .classifier.component import RelationClassifier
from .scorer import unannotated
from .validator.component import RelationValidator
from .voter import RelationVoter


def relation_pipes(nlp: Language) -> list[Any]:
    kinds = RelationClassifier | RelationValidator | RelationVoter
    return [pipe for _, pipe in nlp.pipeline if isinstance(pipe, kinds)]


def pipes_of[T](nlp: Language, kind: type[T]) -> list[T]:
    return [pipe for _, pipe in nlp.pipeline if isinstance(pipe, kind)]


def validates(nlp: Language) -> bool:
    """Whether the pipeline's output is `validated_triplets`, and not just its proposals."""
    return len(relation_pipes(nlp)) > len(pipes_of(nlp, RelationClassifier))


def run_with_gold(
    pipes: Iterable[Any], gold: Sequence[Doc], after: Sequence[Doc] = ()
) -> list[Doc]:
    """Copies of the gold Docs that hold these components' results in the place of the gold.
    `after` is an earlier such run to go on from."""
    docs = [doc.copy() for doc in after] or [unannotated(doc) for doc in gold]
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


def configure_pipeline(
    nlp: Language,
    threshold: float | None = None,
    precision: float | None = None,
    type_map: Mapping[str, str] | None = None,
    mentions: str | None = None,
) -> None:
    """Apply the options that were given. A threshold is the validators', where there are any."""
    pipes: list[Any] = pipes_of(nlp, RelationPipe)
    validators = pipes_of(nlp, RelationValidator)
    if precision is not None and not validators:
        raise RelvalError("A precision needs a pipeline with a relation_validator")
    cut = {k: v for k, v in (("threshold", threshold), ("precision", precision)) if v is not None}
    for pipe in pipes:
        pipe.configure(**{k: v for k, v in (("type_map", type_map), ("mentions", mentions)) if v})
    for pipe in validators or pipes:
        pipe.configure(**cut)
