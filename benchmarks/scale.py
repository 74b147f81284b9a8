"""How time and memory grow with the input, and what a hostile document costs.

python benchmarks/scale.py extract training/conll04/pipeline articles.jsonl
python benchmarks/scale.py distant articles.jsonl --seeds wordnet,haspartkb,attributes,parts
"""

import os
import resource
import subprocess
import sys
import tempfile
from itertools import islice
from pathlib import Path

import srsly
import typer

from spacy_relval.corpus.raw_text.files import read_texts

app = typer.Typer()
CAP_SECONDS, CAP_BYTES = 1500, 8 * 2**30


def run(title, rows, *command):
    """Prints and returns the CPU seconds of a command on these rows, under caps on both."""

    def cap():
        resource.setrlimit(resource.RLIMIT_CPU, (CAP_SECONDS, CAP_SECONDS))
        resource.setrlimit(resource.RLIMIT_DATA, (CAP_BYTES, CAP_BYTES))

    with tempfile.TemporaryDirectory() as scratch:
        srsly.write_jsonl(f"{scratch}/in.jsonl", rows)
        args = [sys.executable, "-m", "spacy_relval", *(a.replace("@", scratch) for a in command)]
        with open(f"{scratch}/log", "w") as log:
            process = subprocess.Popen(args, stdout=log, stderr=log, preexec_fn=cap)
            _, status, usage = os.wait4(process.pid, 0)
        errors = [x for x in Path(scratch, "log").read_text().splitlines() if "Error" in x]
    seconds = usage.ru_utime + usage.ru_stime
    outcome = f"exit {os.waitstatus_to_exitcode(status)} {errors[0][-170:] if errors else ''}"
    print(f"{title}: {seconds:.1f} s, {usage.ru_maxrss / 1024:.0f} MB, {outcome}", flush=True)
    return seconds


@app.command()
def extract(model: str, articles: Path, words: int = 10_000, documents: int = 20):
    """The tenfold inputs repeat the small ones, so that their text is as hard. Ratios are net of
    the time that starting takes."""

    def timed(title, rows):
        return run(title, rows, "extract", model, "@/in.jsonl", "-o", "@/out.jsonl")

    start = timed("one short sentence", [{"text": "Ada Okoye works for Norvane in Oslo."}])
    text = " ".join(" ".join(t.text for t in islice(read_texts(articles), 200)).split(" ")[:words])
    size = len(text) // documents
    short = [{"text": text[i * size : (i + 1) * size]} for i in range(documents)]
    for title, small, large in (
        (f"{documents} documents", short, short * 10),
        (f"one of {words:,} words", [{"text": text}], [{"text": " ".join([text] * 10)}]),
    ):
        once, tenfold = timed(title, small), timed(f"{title}, ten times", large)
        print(f"ratio {(tenfold - start) / (once - start):.1f}")
    timed("a table with 2,000 mentions", [{"text": "John Smith Boston 12 , " * 1000}])
    timed("a megabyte without a space", [{"text": "a(" * 499_000}])
    timed("a megabyte in runs just short of the limit", [{"text": ("x" * 4999 + " ") * 199}])


@app.command()
def distant(text: Path, seeds: str = typer.Option(), tenth_only: bool = False):
    rows = [{"text": each.text} for each in read_texts(text)]
    for title, part in [("a tenth", rows[9::10]), ("all", rows)][: 2 - tenth_only]:
        run(title, part, "distant", "@/in.jsonl", "@/out", "--seeds", seeds)


if __name__ == "__main__":
    app()
