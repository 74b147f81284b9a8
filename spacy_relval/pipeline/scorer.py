"""The scores that the components give `spacy train` and `spacy evaluate`."""

from collections.abc import Collection, Sequence
from typing import Any
from weakref import WeakKeyDictionary

from spacy.tokens import Doc
from spacy.training import Example

from ..doc import storage
from .metrics import Gold, score_triplets

_GOLD_RUNS: WeakKeyDictionary[Doc, Doc] = WeakKeyDictionary()


def unannotated(gold: Doc) -> Doc:
    """A gold Doc's tokens, sentences and mentions, without its triplets."""
    doc = gold.copy()
    for table in ("triplets", "validated", "votes", "judged"):
        storage.write(doc, table, [])
    return doc


def gold_runs(examples: Sequence[Example]) -> list[Doc]:
    """The Docs on which the components, as spaCy asks each for its scores in turn, run with gold
    mentions. So a validator finds there what the classifiers before it proposed."""
    for example in examples:
        if example.predicted not in _GOLD_RUNS:
            _GOLD_RUNS[example.predicted] = unannotated(example.reference)
    return [_GOLD_RUNS[example.predicted] for example in examples]


def score_weights(prefix: str) -> dict[str, float | None]:
    shown = {f"{prefix}_{key}": 0.0 for key in ("p", "r", "macro_f")}
    hidden = [f"{prefix}_per_type", *(f"{prefix}_e2e_{key}" for key in "prf")]
    return {f"{prefix}_f": 1.0, **shown, **dict.fromkeys(hidden)}


def spacy_scores(
    prefix: str,
    extension: str,
    examples: Sequence[Example],
    symmetric: Collection[str],
    source: str | None = None,
) -> dict[str, Any]:
    """Scores of the gold runs, and under `e2e` those of the pipeline's own run on raw text."""
    golds = [Gold(example.reference, symmetric) for example in examples]

    def score(docs: Sequence[Doc], strict: bool) -> dict[str, Any]:
        found = [[t for t in doc._.get(extension) if source in (None, t.source)] for doc in docs]
        return score_triplets(zip(golds, found, strict=True), strict)

    given = score(gold_runs(examples), strict=False)
    predicted = [example.predicted for example in examples]
    raw = score(predicted, strict=True)["micro"]
    found_mentions = raw["predicted"] or any(doc.has_annotation("ENT_IOB") for doc in predicted)
    return {
        **{f"{prefix}_{key}": given["micro"][key] for key in "prf"},
        f"{prefix}_macro_f": given["macro"]["f"],
        f"{prefix}_per_type": {
            label: {key: row[key] for key in "prf"} for label, row in given["per_label"].items()
        },
        **{f"{prefix}_e2e_{key}": raw[key] if found_mentions else None for key in "prf"},
    }
