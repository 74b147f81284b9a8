"""Going on training a pipeline on a second corpus, and keeping what it knows."""

import random
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from spacy.language import Language
from spacy.tokens import Doc

from ..corpus.docs import read_docbin, write_docbins
from ..errors import RelvalError
from ..pipeline.classifier import RelationClassifier
from ..pipeline.component import RelationPipe
from ..pipeline.gold_run import pipes_of, relation_pipes, run_with_gold
from ..pipeline.nouns import NounMentions
from ..supervision import folder
from ..triplets import Triplet, pair_key
from .assemble import calibrate_and_save, named
from .loading import load_pipeline, use_gpu
from .train import can_train_ner, corpus_settings, find_config, fit_preset, train_component


@dataclass
class Adaptation:
    base: Path
    corpus: Path
    output: Path
    configs: Path
    preset: str = "default"
    earlier: Path | None = None
    """The corpus that `base` was trained on."""
    rehearsal: float = 0.3
    """Of its Docs, this many for each new one are trained on again."""
    seed: int = 0
    max_steps: int = 0
    gpu_id: int = -1

    def run(self, precision: float | None) -> None:
        if (self.output / "pipeline").resolve() == self.base.resolve():
            raise RelvalError(f"{self.output} holds the pipeline to adapt: name another folder")
        use_gpu(self.gpu_id)
        nlp = load_pipeline(self.base)
        trained = [pipe for pipe in pipes_of(nlp, RelationPipe) if pipe.reader is not None]
        if not trained:
            raise RelvalError(f"{self.base} has no trained relation component to adapt")
        data = self.output / "data"
        parts = {part: self._mixed(nlp, part) for part in ("train", "dev")}
        write_docbins({data / f"{part}.spacy": docs for part, docs in parts.items()})
        if "ner" in nlp.pipe_names and can_train_ner(parts["train"]):
            _swap(nlp, "ner", self._train(nlp, "ner", "ner", data))
        for pipe in trained:
            kind = "classifier" if isinstance(pipe, RelationClassifier) else "validator"
            _swap(nlp, pipe.name, self._train(nlp, kind, pipe.name, data))
            kept = {key: getattr(pipe.settings, key) for key in _kept_settings(pipe)}
            adapted: Any = nlp.get_pipe(pipe.name)
            for key in ("max_distance", "sentence_window"):
                kept[key] = max(getattr(each.settings, key) for each in (pipe, adapted))
            adapted.configure(**kept)
        if folder.read_report(self.corpus):
            for new in pipes_of(load_pipeline(self.corpus / folder.MENTIONS), NounMentions):
                for finder in pipes_of(nlp, NounMentions):
                    finder.add_lexicon(new)
        named(nlp, self.output.resolve().name)
        calibrate_and_save(
            nlp, data / "dev.spacy", self.output / "pipeline", precision, must_calibrate=False
        )

    def _mixed(self, nlp: Language, part: str) -> list[Doc]:
        docs = read_docbin(self.corpus / f"{part}.spacy", nlp.vocab)
        taught = read_docbin(self.corpus / "train.spacy", nlp.vocab) if part != "train" else docs
        _add_old_labels(nlp, docs, {t.label for doc in taught for t in doc._.triplets})
        if self.earlier is None:
            return docs
        old = read_docbin(self.earlier / f"{part}.spacy", nlp.vocab)
        wanted = min(len(old), round(self.rehearsal * len(docs)))
        return docs + random.Random(self.seed).sample(old, wanted)

    def _train(self, nlp: Language, kind: str, name: str, data: Path) -> Language:
        output = self.output / name.removeprefix("relation_")
        overrides = {"nlp.lang": nlp.lang, "system.seed": self.seed}
        if kind != "ner":
            overrides |= corpus_settings(self.corpus, kind)
        train_component(
            find_config(self.configs, fit_preset(self.preset, self.corpus), kind),
            data,
            output,
            max_steps=self.max_steps,
            gpu_id=self.gpu_id,
            overrides=overrides,
            start=(self.base, name),
        )
        return load_pipeline(output / "model-best")


def _add_old_labels(nlp: Language, docs: Sequence[Doc], taught: set[str]) -> None:
    """A corpus says nothing of a label that it never uses. For those, the pipeline's own answers
    become gold, or it would learn that they no longer hold."""
    if all(set(pipe.labels) <= taught for pipe in pipes_of(nlp, RelationPipe)):
        return
    pipes = relation_pipes(nlp)
    validates = len(pipes) > len(pipes_of(nlp, RelationClassifier))
    for gold, doc in zip(docs, run_with_gold(pipes, docs), strict=True):
        related = {pair_key(t.head, t.tail) for t in gold._.triplets}
        found = dict.fromkeys(doc._.validated_triplets if validates else doc._.triplets)
        gold._.triplets = [
            *gold._.triplets,
            *(
                Triplet(gold[t.head.start : t.head.end], t.label, gold[t.tail.start : t.tail.end])
                for t in found
                if t.label not in taught and pair_key(t.head, t.tail) not in related
            ),
        ]


def _kept_settings(pipe: RelationPipe) -> list[str]:
    """What was configured after training holds on; a validator's threshold is fitted anew."""
    settings = pipe.settings
    return [key for key in settings.CONFIGURABLE if not callable(getattr(settings, key))]


def _swap(nlp: Language, name: str, source: Language) -> None:
    place = nlp.component_names.index(name)
    nlp.remove_pipe(name)
    where: dict[str, Any] = {"before": place} if place < len(nlp.component_names) else {}
    nlp.add_pipe(source.pipe_names[0], name=name, source=source, **where)
    pipe: Any = nlp.get_pipe(name)
    pipe.name = name
