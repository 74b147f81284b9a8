"""Zero-shot macro-F1 on FewRel's 16 validation relations, choosing one label for each pair."""

import random
from collections import defaultdict
from pathlib import Path

import spacy
import srsly
import typer
from spacy.tokens import Doc

from spacy_relval import Triplet
from spacy_relval.pipeline.metrics import Gold, score_triplets
from spacy_relval.pipeline.validator.claims import log_odds

SCHEMA = Path(__file__).with_name("fewrel-schema.json")


def main(val_wiki: Path, per_relation: int = 50, unlabelled: int = 4, seed: int = 0) -> None:
    """Each relation's sentences are shuffled: the first are scored, the last balance the labels."""
    nlp = spacy.blank("en")
    config = {"schema": str(SCHEMA), "exclusive": "pair", "threshold": 0.0}
    validator = nlp.add_pipe("relation_validator", config=config)

    def with_labels(record: dict, labels: list[str]) -> Doc:
        doc = Doc(nlp.vocab, [token or " " for token in record["tokens"]])
        head, tail = (doc[(at := record[end][2][0])[0] : at[-1] + 1] for end in "ht")
        doc._.triplets = [Triplet(head, label, tail) for label in labels]
        return doc

    scored, spare = [], []
    for relation, records in srsly.read_json(val_wiki).items():
        random.Random(seed).shuffle(records)
        scored += [(relation, record) for record in records[:per_relation]]
        spare += records[-unlabelled:]
    validator.balance(with_labels(record, validator.labels) for record in spare)
    biases = validator.biases

    results = defaultdict(list)
    docs = validator.pipe(with_labels(record, validator.labels) for _, record in scored)
    for (relation, record), doc in zip(scored, docs, strict=True):
        gold = Gold(with_labels(record, [relation]))
        plain = max(doc._.triplets, key=lambda t: log_odds(t.validity) + biases[t.label])
        results["balanced"].append((gold, doc._.validated_triplets))
        results["not balanced"].append((gold, [plain]))
    for name, documents in results.items():
        scores = score_triplets(documents)
        labels = ", ".join(f"{k} {100 * v['f']:.0f}" for k, v in scores["per_label"].items())
        print(f"{name}: macro-F1 {100 * scores['macro']['f']:.1f} ({labels})")


if __name__ == "__main__":
    typer.run(main)
