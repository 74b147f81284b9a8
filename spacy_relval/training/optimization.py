"""A pipeline's relation components on ONNX Runtime with int8 weights, if they stay as good."""

from collections.abc import Sequence
from pathlib import Path
from time import perf_counter
from typing import Any

from spacy.language import Language
from spacy.tokens import Doc

from ..corpus.docs import read_docbin
from ..errors import RelvalError
from ..evaluation.runs import run_on_gold_mentions
from ..outputs import PIPELINE, Output, guard
from ..pipeline.base import RelationPipe
from ..pipeline.loading import load_pipeline, save_pipeline
from ..pipeline.pipes import pipes_of
from ..terminal import as_text
from .assembly import own_requirement

MAX_LOSS = 0.5
"""In points of F1."""


def optimize_pipeline(model: str, output: Path, dev: Path, max_loss: float) -> None:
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
    before, old, old_seconds = _measure(nlp, gold)
    if not any(before.values()):
        raise RelvalError(f"{model} finds no gold triplet of {dev}, so a loss wouldn't show")
    for pipe in pipes:
        pipe.backend().optimize()
    after, new, seconds = _measure(nlp, gold)

    table = [[f"{stage} F1", f"{before[stage]:.2f}", f"{after[stage]:.2f}"] for stage in before]
    table.append(["seconds", f"{old_seconds:.1f}", f"{seconds:.1f}"])
    print(as_text([["", "float32", "int8"], *table]))
    print(f"They agree on {len(old & new):,} of {len(old | new):,} triplets")
    stage = list(before)[-1]  # the pipeline's output
    if (loss := before[stage] - after[stage]) > max_loss:
        raise RelvalError(
            f"int8 loses {loss:.2f} points of {stage} F1 on {dev}, and --max-loss is "
            f"{max_loss}; {output} was not written"
        )
    nlp.meta["name"] = nlp.meta["name"].removesuffix("_int8") + "_int8"
    needed = nlp.meta.get("requirements", [])
    others = [line for line in needed if not line.startswith(("spacy-relval", "onnxruntime"))]
    nlp.meta["requirements"] = [*others, own_requirement(), "onnxruntime>=1.32"]
    save_pipeline(nlp, output)


def _measure(nlp: Language, gold: Sequence[Doc]) -> tuple[dict[str, float], set[Any], float]:
    """Each stage's F1, the triplets that are put out, and the seconds that it took."""
    start = perf_counter()
    run = run_on_gold_mentions(nlp, gold)
    seconds = perf_counter() - start
    found = {(i, triplet.key) for i, doc in enumerate(run.docs) for triplet in run.output(doc)}
    return run.f1("micro"), found, seconds
