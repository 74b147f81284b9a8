"""The product against baseline.py, in one run, with equal threads and the same encoder.

    python benchmarks/speed.py training corpus --articles articles.jsonl

TRAINING/NAME holds `pipeline` for each corpus; `optimized` and `baseline` are made if they are
missing. Each system runs in a process of its own, for its peak memory, and is timed on Docs that
have their mentions, after a warm-up. The articles get theirs from the CoNLL04 pipeline's ner.
"""

import multiprocessing
import re
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from itertools import islice
from pathlib import Path

import baseline
import spacy
import torch
import typer

from spacy_relval import Triplet
from spacy_relval.corpus.docs import read_docbin, write_docbins
from spacy_relval.corpus.raw_text.files import read_texts
from spacy_relval.doc.sentences import Sentences
from spacy_relval.gold import MENTIONS_KEY
from spacy_relval.pipeline.metrics import Gold, score_triplets
from spacy_relval.pipeline.pipes import relation_pipes
from spacy_relval.pipeline.scorer import unannotated
from spacy_relval.terminal import as_text
from spacy_relval.training.optimization import MAX_LOSS, optimize_pipeline

SYSTEMS = ("baseline", "baseline, pruned", "pipeline", "optimized")
EPOCHS = {"conll04": 3, "semeval": 2}


class Stopwatch:
    """The time spent inside some torch modules."""

    def __init__(self, modules):
        self.seconds = 0.0
        for module in modules:
            module.register_forward_pre_hook(lambda *_: self._add(-time.perf_counter()))
            module.register_forward_hook(lambda *_: self._add(time.perf_counter()))

    def _add(self, moment):
        self.seconds += moment


def load(folder, system, validate):
    """A function from Docs to their triplets, and the encoders that it uses."""
    if system.startswith("baseline"):
        model = baseline.Baseline.load(folder / "baseline")

        def run(docs):
            found = model(docs, system.endswith("pruned"), validate)
            return [[Triplet(*triplet) for triplet in each] for each in found]

        return run, [model.classifier.encoder, model.validator.encoder]
    nlp = spacy.load(folder / system, exclude=["ner", *["relation_validator"] * (not validate)])
    pipes = relation_pipes(nlp)
    for pipe in pipes:
        pipe.configure(mentions=MENTIONS_KEY)
    extension = "validated_triplets" if validate else "triplets"
    encoders = [pipe.marker.network.encoder for pipe in pipes]
    return (
        lambda docs: [doc._.get(extension) for doc in nlp.pipe(docs, disable=["sentencizer"])],
        [getattr(encoder, "transformer", encoder) for encoder in encoders],
    )


def measure(folder, data, system, validate, threads):
    torch.set_num_threads(threads)
    gold = read_docbin(data, spacy.blank("en").vocab)
    run, encoders = load(folder, system, validate)
    run([_opening(gold[0])])
    docs, stopwatch = [unannotated(doc) for doc in gold], Stopwatch(encoders)
    start = time.perf_counter()
    found = run(docs)
    seconds = time.perf_counter() - start
    scores = score_triplets(zip(map(Gold, gold), found, strict=True))
    return {
        "seconds": seconds,
        "sentences": sum(len(Sentences(doc).starts) for doc in gold),
        "f1": scores["macro" if folder.name == "semeval" else "micro"]["f"]
        if scores["micro"]["gold"]
        else None,
        "megabytes": _peak_megabytes(),
        "encoder": stopwatch.seconds / seconds,
    }


def _peak_megabytes():
    """Linux only. `getrusage` would start from the parent's peak."""
    return int(re.search(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())[1]) / 1024


def _opening(doc):
    """A Doc's text up to its third mention or its end, to warm up on."""
    mentions = list(doc.spans[MENTIONS_KEY])[:3]
    opening = doc[: max([40, *(mention.end for mention in mentions)])].as_doc()
    opening.spans[MENTIONS_KEY] = [
        spacy.tokens.Span(opening, m.start, m.end, m.label_) for m in mentions
    ]
    return opening


def table(title, folder, data, threads):
    rows = [[title, "sentences/s", "speed-up", "over pruned", "F1", "peak MB", "in encoder"]]
    for validate in (False, True):
        results = {}
        # With no mention types there is nothing to prune by.
        for system in (s for s in SYSTEMS if "pruned" not in s or folder.name != "semeval"):
            with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process:
                results[system] = process.submit(
                    measure, folder, data, system, validate, threads
                ).result()
        plain, pruned = results["baseline"], results.get("baseline, pruned", results["baseline"])
        rows += [
            [
                f"{system}: {'both stages' if validate else 'classifier'}",
                f"{row['sentences'] / row['seconds']:.1f}",
                f"{plain['seconds'] / row['seconds']:.2f}",
                f"{pruned['seconds'] / row['seconds']:.2f}",
                "-" if row["f1"] is None else f"{100 * row['f1']:.1f}",
                f"{row['megabytes']:.0f}",
                f"{row['encoder']:.1%}",
            ]
            for system, row in results.items()
        ]
    return as_text(rows)


def with_mentions(articles, n, pipeline, output):
    nlp = spacy.load(pipeline, enable=["sentencizer", "ner"])
    docs = list(nlp.pipe(text.text for text in islice(read_texts(articles), n)))
    for doc in docs:
        doc.spans[MENTIONS_KEY] = doc.ents
    write_docbins({output: docs})


def main(
    training: Path,
    corpus: Path,
    name: list[str] = typer.Option(list(EPOCHS), help="The corpora to time on."),
    articles: Path | None = typer.Option(None, help="Raw text to time on as well."),
    n_articles: int = 2,
    threads: int = 1,
):
    for each in name:
        folder, data = training / each, corpus / each
        if not (folder / "baseline").exists():
            baseline.main(data / "train.spacy", folder / "baseline", EPOCHS.get(each, 3))
        if not (folder / "optimized").exists():
            paths = str(folder / "pipeline"), folder / "optimized", data / "dev.spacy"
            optimize_pipeline(*paths, MAX_LOSS)
        print(table(each, folder, data / "test.spacy", threads), end="\n\n", flush=True)
    if articles:
        with tempfile.TemporaryDirectory() as scratch:
            data = Path(scratch, "articles.spacy")
            with_mentions(articles, n_articles, training / "conll04/pipeline", data)
            print(table("articles", training / "conll04", data, threads))


if __name__ == "__main__":
    typer.run(main)
