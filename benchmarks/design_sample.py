"""Seeded samples to judge by reading: validated triplets, for precision, and sentences, for recall.

python benchmarks/design_sample.py sentences test.jsonl
python benchmarks/design_sample.py sentences test.jsonl --model en_relval_design
python benchmarks/design_sample.py triplets test.jsonl en_relval_design
"""

import random
from pathlib import Path

import spacy
import typer

from spacy_relval.corpus.raw_text.files import read_texts
from spacy_relval.doc.sentences import Sentences

app = typer.Typer()


def one_line(text):
    return " ".join(text.split())


@app.command()
def sentences(articles: Path, model: str = "", n: int = 100):
    """Label them without --model first, so that its answers can't sway the labels."""
    blank = spacy.blank("en")
    found = [one_line(s.text) for text in read_texts(articles) for s in Sentences(blank(text.text))]
    random.Random(0).shuffle(found)
    for number, doc in enumerate((spacy.load(model) if model else blank).pipe(found[:n]), 1):
        triplets = [f"{t.head} | {t.label} | {t.tail}" for t in doc._.validated_triplets]
        print(number, doc.text, *(f"\n    {triplet}" for triplet in triplets))


@app.command()
def triplets(articles: Path, model: str, n: int = 200):
    docs = spacy.load(model).pipe((text.text for text in read_texts(articles)), batch_size=4)
    found = [triplet for doc in docs for triplet in doc._.validated_triplets]
    print(f"{len(found)} validated triplets")
    for number, t in enumerate(random.Random(0).sample(found, min(n, len(found))), 1):
        print(number, f"{t.head} | {t.label} | {t.tail} :: {one_line(t.evidence.text)}")


if __name__ == "__main__":
    app()
