"""The package's quantiser against ONNX Runtime's two, on the same exported graphs.

python benchmarks/quantizers.py training/conll04/pipeline corpus/conll04

The rounding is fitted to the first training sentences, and the results are on development data.
"""

import logging
import tempfile
import time
from pathlib import Path
from statistics import fmean
from unittest.mock import patch

import onnx
import spacy
import torch
import typer

from spacy_relval.corpus.docs import read_docbin
from spacy_relval.doc.votes import read_votes
from spacy_relval.evaluation.runs import run_on_gold_mentions
from spacy_relval.models.onnx import quantizer
from spacy_relval.pipeline.pipes import relation_pipes
from spacy_relval.terminal import as_text


def dynamic(model, sample):
    """With weights of 7 bits, which its manual advises for x86 without VNNI."""
    from onnxruntime.quantization import quantize_dynamic

    del model.graph.value_info[:]
    with tempfile.TemporaryDirectory() as folder:
        quantize_dynamic(model, file := Path(folder, "q"), per_channel=True, reduce_range=True)
        return onnx.load(file)


def blockwise(model, sample):
    """Accuracy level 4 multiplies in 8 bits, with a scale for each block of a token's vector."""
    from onnxruntime.quantization.matmul_nbits_quantizer import MatMulNBitsQuantizer

    tool = MatMulNBitsQuantizer(model, bits=8, is_symmetric=True, accuracy_level=4)
    tool.process()
    return tool.model.model


QUANTIZERS = {"ours": quantizer.quantize, "quantize_dynamic": dynamic, "MatMulNBits": blockwise}


def load(pipeline, sample, quantize):
    nlp = spacy.load(pipeline, exclude=["ner"])
    backends = [pipe.backend() for pipe in relation_pipes(nlp)] if quantize else []
    for backend in backends:
        backend.sample = []
    if quantize is quantizer.quantize:
        run_on_gold_mentions(nlp, sample)
    with patch.object(quantizer, "quantize", quantize):
        for backend in backends:
            backend.optimize()
    return nlp


def probabilities(docs):
    return {
        (i, vote.source, vote.triplet(option).key): option.probability
        for i, doc in enumerate(docs)
        for vote in read_votes(doc)
        for option in vote.options
    }


def gaps(one, other):
    one, other = probabilities(one), probabilities(other)
    return [abs(one[key] - other[key]) for key in one.keys() & other.keys()]


def found(run):
    return {(i, t.key) for i, doc in enumerate(run.docs) for t in run.output(doc)}


def main(pipeline: Path, corpus: Path, sentences: int = 1000, rounds: int = 3):
    logging.disable(logging.WARNING)
    torch.set_num_threads(1)
    vocab = spacy.blank("en").vocab
    train, gold = (read_docbin(corpus / f"{p}.spacy", vocab)[:sentences] for p in ("train", "dev"))
    systems = {
        name: load(pipeline, train[:200], q) for name, q in {"float32": None, **QUANTIZERS}.items()
    }
    runs, seconds = {}, {name: [] for name in systems}
    for name, nlp in [*systems.items()] * rounds:
        start = time.process_time()
        runs[name] = run_on_gold_mentions(nlp, gold)
        seconds[name].append(time.process_time() - start)

    rows = [["", "speed-up", "F1", "triplets changed", "mean error", "alone or in a batch"]]
    exact = runs["float32"]
    for name, nlp in systems.items():
        run = runs[name]
        alone = [run_on_gold_mentions(nlp, [doc]).docs[0] for doc in gold[: len(gold) // 3]]
        rows.append(
            [
                name,
                f"{min(seconds['float32']) / min(seconds[name]):.2f}",
                f"{list(run.f1('micro').values())[-1]:.1f}",
                f"{len(found(run) ^ found(exact))} of {len(found(exact))}",
                f"{fmean(gaps(run.docs, exact.docs)):.4f}",
                f"{max(gaps(alone, run.docs)):.1g}",
            ]
        )
    print(as_text(rows))


if __name__ == "__main__":
    typer.run(main)
