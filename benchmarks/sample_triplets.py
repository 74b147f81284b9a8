"""Prints a pipeline's triplets for a seeded sample of sentences, to be judged true or false."""

import random
from pathlib import Path

import spacy
import typer

from spacy_relval.corpus.raw_text.files import read_texts


def main(
    model: str, corpus: Path, sentences: int = 100, seed: int = 0, schema: str | None = None
) -> None:
    """One sentence of 8 to 60 tokens from each of so many documents. With a schema, a zero-shot
    validator checks the triplets too."""
    rng, splitter = random.Random(seed), spacy.blank("en")
    splitter.add_pipe("relation_sentencizer")
    sample = []
    for text in rng.sample(list(read_texts(corpus)), sentences):
        lines = [line for line in text.text.splitlines() if line.endswith(".")]
        found = [s.text for doc in splitter.pipe(lines) for s in doc.sents if 8 <= len(s) <= 60]
        sample += rng.sample(found, min(1, len(found)))
    print(f"{len(sample)} sentences")
    nlp = spacy.load(model)
    if schema:
        nlp.add_pipe("relation_validator", "zero_shot", config={"schema": schema})
    for doc in nlp.pipe(sample):
        if doc._.triplets:
            print(doc.text)
        for t in doc._.triplets:
            verdict = "validated" if t.valid else "rejected"
            print(f"    {t.head} | {t.label} | {t.tail}: {t.source}, {t.validity:.2f}, {verdict}")


if __name__ == "__main__":
    typer.run(main)
