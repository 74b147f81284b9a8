"""The papers' method in plain transformers, for speed.py to time against. It shares no model code
with the package: one pass classifies each ordered pair, and one more validates its best label.

    python benchmarks/baseline.py corpus/conll04/train.spacy training/conll04/baseline --epochs 3
"""

import json
import random
import re
from dataclasses import dataclass
from itertools import permutations
from pathlib import Path

import safetensors.torch
import spacy
import torch
import transformers
import typer

from spacy_relval.corpus.docs import read_docbin
from spacy_relval.gold import UNTYPED, gold_mentions
from spacy_relval_plugin.settings import Settings

WORDPIECES_PER_BATCH = 1024
MISFIT_SHARE = 0.1
"""Of the pairs whose types fit no label, this share is trained on."""
VALIDATOR_PAIRS = 2500


@dataclass
class Instance:
    doc: int
    head: spacy.tokens.Span
    tail: spacy.tokens.Span
    sentence: spacy.tokens.Span

    @property
    def types(self):
        return [self.head.label_, self.tail.label_]

    def marked(self):
        """The sentence with each of the four markers as one added token."""
        origin, text = self.sentence.start_char, self.sentence.text
        marks = [
            mark
            for role, span in (("H", self.head), ("T", self.tail))
            for mark in (
                (span.start_char, f"[{role}:{span.label_}]"),
                (span.end_char, f"[/{role}]"),
            )
        ]
        for place, mark in sorted(marks, reverse=True):
            text = f"{text[: place - origin]} {mark} {text[place - origin :]}"
        return text


def is_one_pair(mentions):
    """As in SemEval, whose labels then name the direction."""
    return [mention.label_ for mention in mentions] == [UNTYPED] * 2


def instances(docs):
    """Every ordered pair in a sentence; where a corpus gives one pair a text, that one, once."""
    for number, doc in enumerate(docs):
        mentions = gold_mentions(doc)
        if is_one_pair(mentions):
            yield Instance(number, *mentions, doc[:])
            continue
        for sentence in doc.sents if doc.has_annotation("SENT_START") else [doc[:]]:
            inside = [m for m in mentions if sentence.start <= m.start and m.end <= sentence.end]
            yield from (Instance(number, *pair, sentence) for pair in permutations(inside, 2))


def batches(encodings):
    """Sorted by length and cut at a budget, so that there is next to no padding."""
    batch = []
    for i in sorted(range(len(encodings)), key=lambda i: len(encodings[i]["input_ids"])):
        if batch and (len(batch) + 1) * len(encodings[i]["input_ids"]) > WORDPIECES_PER_BATCH:
            yield batch
            batch = []
        batch.append(i)
    if batch:
        yield batch


class Stage(torch.nn.Module):
    """An encoder, and a linear layer over the two start markers."""

    def __init__(self, encoder, types, n_classes):
        super().__init__()
        self.tokenizer = transformers.AutoTokenizer.from_pretrained(encoder)
        self.encoder = transformers.AutoModel.from_pretrained(
            encoder, dtype=torch.float32, attention_probs_dropout_prob=0.0
        )
        starts = [[f"[{role}:{name}]" for name in types] for role in "HT"]
        self.known = len(self.tokenizer)
        self.tokenizer.add_tokens([*starts[0], *starts[1], "[/H]", "[/T]"], special_tokens=True)
        self.starts = [torch.tensor(self.tokenizer.convert_tokens_to_ids(s)) for s in starts]
        width = self.encoder.config.hidden_size
        self.encoder.get_input_embeddings().requires_grad_(False)
        self.markers = torch.nn.Embedding(len(self.tokenizer) - self.known, width)
        torch.nn.init.normal_(self.markers.weight, std=0.05)
        self.output = torch.nn.Linear(2 * width, n_classes)

    def encode(self, texts, hypotheses=None):
        encoded = self.tokenizer(texts, hypotheses, truncation="only_first", max_length=512)
        return [dict(zip(encoded, row, strict=True)) for row in zip(*encoded.values(), strict=True)]

    def forward(self, encodings):
        inputs = self.tokenizer.pad(encodings, return_tensors="pt")
        ids = inputs.pop("input_ids")
        added = ids >= self.known
        vectors = self.encoder.get_input_embeddings()(ids * ~added)
        vectors = torch.where(added[..., None], self.markers((ids - self.known) * added), vectors)
        states = self.encoder(inputs_embeds=vectors, **inputs).last_hidden_state
        rows = torch.arange(len(ids))
        places = [torch.isin(ids, starts).long().argmax(1) for starts in self.starts]
        return self.output(torch.cat([states[rows, place] for place in places], 1))

    def predict(self, encodings):
        self.eval()
        logits = torch.zeros(len(encodings), self.output.out_features)
        with torch.inference_mode():
            for batch in batches(encodings):
                logits[batch] = self([encodings[i] for i in batch])
        return logits.softmax(1)

    def fit(self, encodings, classes, epochs):
        plan = [b for _ in range(epochs) for b in sorted(batches(encodings), key=_at_random)]
        new = [*self.markers.parameters(), *self.output.parameters()]
        groups = [{"params": self.encoder.parameters()}, {"params": new, "lr": 7.5e-4}]
        optimizer = torch.optim.AdamW(groups, 1.5e-4, fused=True)
        schedule = transformers.get_linear_schedule_with_warmup(
            optimizer, len(plan) // 10, len(plan)
        )
        self.train()
        for batch in plan:
            logits = self([encodings[i] for i in batch])
            torch.nn.functional.cross_entropy(logits, torch.tensor(classes)[batch]).backward()
            torch.nn.utils.clip_grad_norm_(self.parameters(), 1.0)
            optimizer.step()
            schedule.step()
            optimizer.zero_grad()


def _at_random(_):
    return random.random()


class Baseline:
    """Class 0 is no relation; the others are a label and whether it runs from tail to head."""

    def __init__(self, encoder, types, classes, fitting):
        self.spec = {"encoder": encoder, "types": types, "classes": classes, "fitting": fitting}
        self.classes, self.fitting = classes, fitting
        self.classifier = Stage(encoder, types, len(classes))
        self.validator = Stage(encoder, types, 2)

    @classmethod
    def load(cls, folder):
        baseline = cls(**json.loads((folder / "baseline.json").read_text()))
        for name in ("classifier", "validator"):
            safetensors.torch.load_model(getattr(baseline, name), folder / f"{name}.safetensors")
        return baseline

    def save(self, folder):
        folder.mkdir(parents=True, exist_ok=True)
        (folder / "baseline.json").write_text(json.dumps(self.spec))
        for name in ("classifier", "validator"):
            safetensors.torch.save_model(getattr(self, name), folder / f"{name}.safetensors")

    def triplet(self, instance, number):
        label, backward = self.classes[number]
        ends = (instance.tail, instance.head) if backward else (instance.head, instance.tail)
        return ends[0], label, ends[1]

    def hypothesis(self, instance, number):
        head, label, tail = self.triplet(instance, number)
        return f"{head.text} {tail.text} {' '.join(re.split('[-_:]', label))}"

    def __call__(self, docs, prune, validate):
        """Each Doc's (head, label, tail)."""
        pairs = [pair for pair in instances(docs) if not prune or pair.types in self.fitting]
        texts = [pair.marked() for pair in pairs]
        scores = self.classifier.predict(self.classifier.encode(texts))
        best = scores[:, 1:].argmax(1) + 1
        odds = scores[torch.arange(len(pairs)), best] / scores[:, 0]
        if validate:
            claims = [self.hypothesis(*each) for each in zip(pairs, best.tolist(), strict=True)]
            verdicts = self.validator.predict(self.validator.encode(texts, claims))
            odds = odds * verdicts[:, 1] / verdicts[:, 0]
        found = [[] for _ in docs]
        for pair, number, ratio in zip(pairs, best.tolist(), odds.tolist(), strict=True):
            if ratio > 1:
                found[pair.doc].append(self.triplet(pair, number))
        return found


def main(train: Path, output: Path, epochs: int = 3, encoder: str = Settings.encoder):
    random.seed(0)
    torch.manual_seed(0)
    docs = read_docbin(train, spacy.blank("en").vocab)
    pairs, answers = list(instances(docs)), []
    gold = [{(t.head.start, t.tail.start): t.label for t in doc._.triplets} for doc in docs]
    for pair in pairs:
        key, held = (pair.head.start, pair.tail.start), gold[pair.doc]
        once = is_one_pair(gold_mentions(docs[pair.doc]))
        answers.append(
            [held[key], False]
            if key in held
            else [held[key[::-1]], True]
            if once and key[::-1] in held
            else None
        )
    classes = [None, *map(list, sorted({tuple(a) for a in answers if a}))]
    fitting = sorted({tuple(p.types) for p, a in zip(pairs, answers, strict=True) if a})
    types = sorted({name for pair in pairs for name in pair.types})
    baseline = Baseline(encoder, types, classes, [list(each) for each in fitting])
    rows = [
        (pair, classes.index(answer))
        for pair, answer in zip(pairs, answers, strict=True)
        if pair.types in baseline.fitting or random.random() < MISFIT_SHARE
    ]
    classifier, validator = baseline.classifier, baseline.validator
    classifier.fit(classifier.encode([p.marked() for p, _ in rows]), [n for _, n in rows], epochs)

    weights = {k: v for k, v in classifier.state_dict().items() if not k.startswith("output")}
    validator.load_state_dict(weights, strict=False)
    rows = random.sample(rows, min(len(rows), VALIDATOR_PAIRS))
    asked = [
        n if n and random.random() < 0.7 else random.randrange(1, len(classes)) for _, n in rows
    ]
    claims = [baseline.hypothesis(pair, n) for (pair, _), n in zip(rows, asked, strict=True)]
    truth = [int(n == right) for (_, right), n in zip(rows, asked, strict=True)]
    validator.fit(validator.encode([pair.marked() for pair, _ in rows], claims), truth, 1)
    baseline.save(output)


if __name__ == "__main__":
    typer.run(main)
