"""What Matching the Blanks adds: the same encoder with and without it.

python benchmarks/blanks.py fewrel val_wiki.json training/general/blanks
python benchmarks/blanks.py semeval corpus/semeval training/general/blanks
"""

import random
import sys
import tempfile
from contextlib import redirect_stdout
from pathlib import Path
from statistics import fmean

import numpy as np
import spacy
import srsly
import typer
from spacy.tokens import Doc
from spacy.util import load_config

from spacy_relval import Triplet
from spacy_relval.corpus.docs import read_docbin, write_docbins
from spacy_relval.evaluation.runs import evaluate_pipeline
from spacy_relval.pipeline.classifier.few_shot import Examples
from spacy_relval.training.template import project_root
from spacy_relval.training.trainer import fit_config, train_component
from spacy_relval_plugin.settings import Settings

app = typer.Typer()


@app.command()
def fewrel(
    val_wiki: Path,
    pretrained: str,
    per_relation: int = 60,
    episodes: int = 5000,
    dev: bool = typer.Option(False, help="Use the sentences that are for choosing settings."),
):
    """5-way 1-shot accuracy of the few-shot classifier, by the highest inner product; and how
    often it wrongly labels a pair of a sixth relation. Each sentence is encoded once."""
    data = _fewrel_part(srsly.read_json(val_wiki), per_relation, dev)
    for encoder in (Settings.encoder, pretrained):
        nlp, rng = spacy.blank("en"), random.Random(0)
        config = {"encoder": encoder, "few_shot": True, "max_distance": 200}
        classifier = nlp.add_pipe("relation_classifier", config=config)
        docs = [
            _fewrel_doc(nlp, relation, record)
            for relation, records in data.items()
            for record in records
        ]
        classifier.set_examples(docs[:1])
        pairs = [classifier.candidates.pairs(doc, doc.spans["mentions"], doc)[0] for doc in docs]
        vectors = classifier.marker.vectors(pairs)
        backward = [t.tail < t.head for doc in docs for t in doc._.triplets]
        vectors[backward] = vectors[backward][:, ::-1]  # from head to tail, and then the reverse
        vectors = vectors.reshape(len(data), per_relation, 2, -1)

        right, found, false_alarms = [], [], []
        for _ in range(episodes):
            *known, unknown = rng.sample(range(len(data)), 6)
            shot, query = rng.sample(range(per_relation), 2)
            shots = vectors[known, shot].transpose(1, 0, 2).reshape(10, -1)
            examples = Examples(shots, np.array([*range(5), *[-1] * 5]))
            logits = examples.logits(vectors[[known[0], unknown], query], 5)
            right.append(logits[0, :5].argmax() == 0)
            found.append(logits[0].argmax() == 0 and logits[0, 0] > 0)
            false_alarms.append(logits[1].max() > 0)
        print(f"{encoder}: accuracy {fmean(right):.1%}")
        print(f"  free to abstain: right {fmean(found):.1%}, sixth {fmean(false_alarms):.1%}")


def _fewrel_part(data, per_relation, dev):
    """A seeded sample of each relation's records. The test part shares no sentence with dev."""
    rng = random.Random(0)
    part = {relation: rng.sample(records, per_relation) for relation, records in data.items()}
    if dev:
        return part
    seen = {tuple(record["tokens"]) for records in part.values() for record in records}
    return {
        relation: rng.sample([r for r in records if tuple(r["tokens"]) not in seen], per_relation)
        for relation, records in data.items()
    }


def _fewrel_doc(nlp, relation, record):
    doc = Doc(nlp.vocab, [token or " " for token in record["tokens"]])
    for token in doc:
        token.is_sent_start = token.i == 0
    head, tail = (doc[(at := record[end][2][0])[0] : at[-1] + 1] for end in "ht")
    doc._.triplets, doc.spans["mentions"] = [Triplet(head, relation, tail)], sorted([head, tail])
    return doc


@app.command()
def semeval(corpus: Path, pretrained: str, share: float = 0.1, epochs: int = 6, seeds: int = 3):
    """The official F1 of the default classifier after its last step. Each seed draws its own
    share of the training part, which both encoders get."""
    vocab = spacy.blank("en").vocab
    train, dev, test = (read_docbin(corpus / f"{p}.spacy", vocab) for p in ("train", "dev", "test"))
    schedule = {"fewest_epochs": epochs, "most_epochs": epochs, "evaluations": 1}
    settings = {f"schedule.{key}": value for key, value in schedule.items()}
    for seed in range(seeds):
        sample = random.Random(seed).sample(train, round(share * (len(train) + len(dev))))
        for encoder in (Settings.encoder, pretrained):
            with tempfile.TemporaryDirectory() as scratch, redirect_stdout(sys.stderr):
                folder, config = (
                    Path(scratch),
                    load_config(project_root() / "configs/classifier.cfg"),
                )
                write_docbins({folder / "train.spacy": sample, folder / "dev.spacy": dev[:20]})
                overrides = settings | {"system.seed": seed}
                config = fit_config(config, folder, encoder=encoder, overrides=overrides)
                train_component(config, folder / "a")
                scores = evaluate_pipeline(spacy.load(folder / "a/model-last"), test)[0]
            f1 = scores["gold_mentions"]["predicted"]["semeval_macro_f1"]
            print(f"seed {seed}, {encoder}: F1 {100 * f1:.1f}", flush=True)


if __name__ == "__main__":
    app()
