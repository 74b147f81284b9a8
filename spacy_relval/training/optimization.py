"""A pipeline's relation components on ONNX Runtime with int8 weights, if they stay as good."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from time import perf_counter
from typing import NamedTuple

from spacy.language import Language
from spacy.tokens import Doc

from ..corpus.docs import read_docbin
from ..doc.triplets import TripletKey
from ..errors import RelvalError
from ..evaluation.runs import run_on_gold_mentions
from ..outputs import PIPELINE, Output, guard
from ..pipeline.base import RelationPipe
from ..pipeline.loading import load_pipeline, save_pipeline
from ..pipeline.pipes import output_triplets, pipes_of
from ..terminal import as_text
from .assembly import own_requirement

MAX_LOSS = 0.5
"""In points of F1."""


class _Result(NamedTuple):
    f1: dict[str, float]
    found: set[tuple[int, TripletKey]]
    seconds: float


def optimize_pipeline(model: str, output: Path, dev: Path, max_loss: float) -> Iterator[str]:
    """Yield a report line by line."""
    if output.resolve() == Path(model).resolve():
        raise RelvalError("An optimised pipeline can't be trained further: name another folder")
    guard([Output(output, PIPELINE)], [model, dev])
    nlp = load_pipeline(model)
    gold, pipes = read_docbin(dev, nlp.vocab), pipes_of(nlp, RelationPipe)
    if not pipes:
        raise RelvalError(f"{model} has no relation_classifier or relation_validator")
    if not any(doc._.triplets for doc in gold):
        raise RelvalError(f"{dev} has no gold triplets to compare the two pipelines on")
    for pipe in pipes:
        pipe.backend().sample = []
    before = _measure(nlp, gold)
    if not any(before.f1.values()):
        raise RelvalError(f"{model} finds no gold triplet of {dev}, so a loss wouldn't show")
    for pipe in pipes:
        pipe.backend().optimize()
    after = _measure(nlp, gold)

    table = [["", "float32", "int8"]]
    table += [[f"{s} F1", f"{before.f1[s]:.2f}", f"{after.f1[s]:.2f}"] for s in before.f1]
    yield as_text([*table, ["seconds", f"{before.seconds:.1f}", f"{after.seconds:.1f}"]])
    both, either = before.found & after.found, before.found | after.found
    yield f"They agree on {len(both):,} of {len(either):,} triplets"
    stage = list(before.f1)[-1]  # the pipeline's output
    if (loss := before.f1[stage] - after.f1[stage]) > max_loss:
        raise RelvalError(
            f"int8 loses {loss:.2f} points of {stage} F1 on {dev}, and --max-loss is "
            f"{max_loss}; {output} was not written"
        )
    nlp.meta["name"] = nlp.meta["name"].removesuffix("_int8") + "_int8"
    nlp.meta["requirements"] = _requirements(nlp.meta.get("requirements", []))
    save_pipeline(nlp, output)
    yield f"Saved the pipeline to {output}"


def _measure(nlp: Language, gold: Sequence[Doc]) -> _Result:
    start = perf_counter()
    run = run_on_gold_mentions(nlp, gold)
    seconds = perf_counter() - start
    scores, docs = run.scores(), run.docs
    stages = [stage for stage in ("predicted", "validated") if scores[stage]]
    found = {
        (i, triplet.key) for i, doc in enumerate(docs) for triplet in output_triplets(nlp, doc)
    }
    return _Result({stage: 100 * scores[stage]["micro"]["f"] for stage in stages}, found, seconds)


def _requirements(old: Sequence[str]) -> list[str]:
    others = [line for line in old if not line.startswith(("spacy-relval", "onnxruntime"))]
    return [*others, own_requirement(), "onnxruntime>=1.20"]
