"""The scores that the components give `spacy train` and `spacy evaluate`."""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from functools import partial
from typing import Any
from weakref import WeakKeyDictionary

from spacy.tokens import Doc
from spacy.training import Example
from spacy.util import registry

from ..doc import storage
from ..doc.triplets import Triplet
from .metrics import Gold, score_triplets

_GOLD_RUNS: WeakKeyDictionary[Doc, Doc] = WeakKeyDictionary()
"""Under each predicted Doc, the one on which the components run with gold mentions, as spaCy asks
each for its scores in turn. So a validator finds there what the classifiers before it proposed."""


def unannotated(gold: Doc) -> Doc:
    """A gold Doc's tokens, sentences and mentions, without its triplets."""
    doc = gold.copy()
    storage.write(doc, triplets=[], validated=[], votes=[], judged=[])
    return doc


def score_component(
    pipe: Any,
    examples: Iterable[Example],
    symmetric: Callable[[Sequence[Doc]], Collection[str]],
    options: Mapping[str, Any],
) -> dict[str, Any]:
    if pipe.scorer is None:
        return {}
    examples = list(examples)
    for example in examples:
        if example.predicted not in _GOLD_RUNS:
            _GOLD_RUNS[example.predicted] = unannotated(example.reference)
    docs = [_GOLD_RUNS[example.predicted] for example in examples]
    pipe.run_with_gold(docs, [example.reference for example in examples])
    given = {"with_gold_mentions": docs, "symmetric": symmetric(docs), "source": pipe.name}
    return pipe.scorer(examples, **{**given, **options})


@registry.scorers("spacy_relval.proposal_scorer.v1")
def make_proposal_scorer() -> Callable[..., dict[str, Any]]:
    return partial(_scores, "rel")


@registry.scorers("spacy_relval.verdict_scorer.v1")
def make_verdict_scorer() -> Callable[..., dict[str, Any]]:
    return partial(_scores, "val")


def _scores(
    prefix: str,
    examples: Sequence[Example],
    *,
    with_gold_mentions: Sequence[Doc],
    symmetric: Collection[str],
    source: str,
    **options: Any,
) -> dict[str, Any]:
    """With gold mentions, and under `e2e` of the pipeline's own run on raw text. `spacy evaluate`
    prints only keys that it knows, so the first also stand as those of a span group."""
    golds = [Gold(example.reference, symmetric) for example in examples]

    def found(doc: Doc) -> list[Triplet]:
        if prefix == "val":
            return doc._.validated_triplets
        return [triplet for triplet in doc._.triplets if triplet.source == source]

    def score(docs: Sequence[Doc], strict: bool) -> dict[str, Any]:
        return score_triplets(zip(golds, map(found, docs), strict=True), strict)

    given = score(with_gold_mentions, strict=False)
    predicted = [example.predicted for example in examples]
    raw = score(predicted, strict=True)["micro"]
    found_mentions = raw["predicted"] or any(doc.has_annotation("ENT_IOB") for doc in predicted)
    scores = {f"{prefix}_{key}": given["micro"][key] for key in "prf"}
    scores[f"{prefix}_per_type"] = {
        label: {key: row[key] for key in "prf"} for label, row in given["per_label"].items()
    }
    return {
        **scores,
        f"{prefix}_macro_f": given["macro"]["f"],
        **{f"{prefix}_e2e_{key}": raw[key] if found_mentions else None for key in "prf"},
        **{f"spans_{key}": value for key, value in scores.items()},
    }
