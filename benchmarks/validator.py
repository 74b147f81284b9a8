"""A trained pipeline's validator on gold mentions: the cascade's trade-off, and the calibration
of the classifier's proposals when they come as outside triplets, with no score and no types."""

from pathlib import Path

import spacy
import typer

from spacy_relval import Triplet
from spacy_relval.corpus.docs import read_docbin
from spacy_relval.evaluation.runs import evaluate_pipeline
from spacy_relval.pipeline.metrics import Gold, reliability
from spacy_relval.pipeline.pipes import run_with_gold

app = typer.Typer()


@app.command()
def cascade(model: str, data: Path, read_below: list[float]) -> None:
    nlp = spacy.load(model)
    gold = read_docbin(data, nlp.vocab)
    for value in read_below:
        nlp.get_pipe("relation_validator").configure(read_below=value)
        metrics = evaluate_pipeline(nlp, gold)[0]
        share = metrics["validator"]["pairs_read"] / metrics["validator"]["pairs"]
        f1 = metrics["gold_mentions"]["validated"]["macro"]["f"]
        print(f"read_below {value}: {share:.0%} of pairs read, macro-F1 {100 * f1:.1f}", flush=True)


@app.command()
def outside(model: str, data: Path) -> None:
    nlp = spacy.load(model)
    gold = read_docbin(data, nlp.vocab)
    docs = run_with_gold([nlp.get_pipe("relation_classifier")], gold)
    for doc in docs:
        proposals = doc._.triplets
        doc.ents = []
        doc._.triplets = [
            Triplet(doc[t.head.start : t.head.end], t.label, doc[t.tail.start : t.tail.end])
            for t in proposals
        ]
    checked = nlp.get_pipe("relation_validator").pipe(docs)
    outcomes = [
        (t.validity, reference.states(t))
        for reference, doc in zip(map(Gold, gold), checked, strict=True)
        for t in doc._.triplets
    ]
    print(f"calibration error {reliability(outcomes)['error']:.3f} on {len(outcomes)} triplets")


if __name__ == "__main__":
    app()
