"""Going on training a pipeline on a second corpus, and keeping what it knows."""

import random
import sys
from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from spacy.language import Language
from spacy.tokens import Doc
from thinc.api import Config

from ..corpus import folder
from ..corpus.docs import read_docbin, write_docbins
from ..doc.triplets import Triplet
from ..errors import RelvalError
from ..evaluation.runs import mention_scores, run_on_gold_mentions
from ..gold import marks_all_mentions
from ..outputs import DOCBIN, PIPELINE, Output, guard
from ..pipeline.base import RelationPipe
from ..pipeline.classifier.component import RelationClassifier
from ..pipeline.loading import load_pipeline, use_gpu, without_saved_code
from ..pipeline.noun_mentions import NounMentions
from ..pipeline.pipes import calibrate, pipes_of
from ..pipeline.settings import CONFIGURABLE, values_of
from ..pipeline.validator.component import RelationValidator
from ..schema.names import match_label
from .assembly import named, save_calibrated
from .presets import PRESET, fit_preset, load_preset, preset_of
from .trainer import COMPONENT, can_train_ner, corpus_settings, fit_config, train_component

_PARTS, _DATA = ("train", "dev"), "data"
_RECIPE = (
    *("window", "freeze_embeddings", "frozen_layers"),
    *("wrong_labels", "wrong_mentions", "wrong_spans"),
)


@dataclass
class Adaptation:
    base: Path
    corpus: Path
    output: Path
    configs: Path
    preset: str = "default"
    """The default is the one that `base` was trained with."""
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
        nlp, data = load_pipeline(self.base), self.output / _DATA
        trained = [pipe for pipe in pipes_of(nlp, RelationPipe) if pipe.updates]
        if not trained:
            raise RelvalError(f"{self.base} has no trained relation component to adapt")
        if any(pipe.marker is None for pipe in trained):
            raise RelvalError(f"{self.base} has a model of your own, which can't be adapted")
        self._guard(["ner", *(pipe.name for pipe in trained)], data)
        nlp.meta[PRESET] = preset_of(nlp) if self.preset == "default" else self.preset
        parts = {part: self._mixed(nlp, part) for part in _PARTS}
        write_docbins({data / f"{part}.spacy": docs for part, docs in parts.items()})
        cuts = {
            each.name: {"precision": chosen}
            if (chosen := precision or each.calibration.precision)
            else {"threshold": each.settings.threshold}
            for each in pipes_of(nlp, RelationValidator)
        }
        if precision and not cuts:
            raise RelvalError("A precision needs a pipeline with a relation_validator")
        for validator in pipes_of(nlp, RelationValidator):
            validator.configure(threshold=None)
        before = run_on_gold_mentions(nlp, parts["dev"]).f1("macro")

        if "ner" in nlp.pipe_names and can_train_ner(parts["train"]):
            self._adapt_ner(nlp, parts["dev"], trained[0])
        for pipe in trained:
            self._adapt(nlp, pipe)
        if folder.read_report(self.corpus):
            for new in pipes_of(load_pipeline(self.corpus / folder.MENTIONS), NounMentions):
                for finder in pipes_of(nlp, NounMentions):
                    finder.add_lexicon(new)
        if cuts:
            calibrate(nlp, parts["dev"])

        after = run_on_gold_mentions(nlp, parts["dev"]).f1("macro")
        for stage in before:
            print(f"Mean {stage} F1: {before[stage]:.1f} before, {after[stage]:.1f} after")
        if any(after[stage] < before[stage] for stage in before):
            print(
                f"Warning: training made it worse on {data / 'dev.spacy'}, so the pipeline keeps "
                f"the weights of {self.base}, and knows no new label. More steps or data may help",
                file=sys.stderr,
            )
            nlp = load_pipeline(self.base)
        for validator in pipes_of(nlp, RelationValidator):
            validator.configure(**cuts[validator.name])
        named(nlp, self.output.resolve().name)
        save_calibrated(nlp, data / "dev.spacy", self.output / "pipeline")

    def _guard(self, names: Sequence[str], data: Path) -> None:
        corpora = filter(None, (self.corpus, self.earlier))
        guard(
            [
                Output(self.output / "pipeline", PIPELINE),
                *(Output(self._folder(name), COMPONENT) for name in names),
                *(Output(data / f"{part}.spacy", DOCBIN) for part in _PARTS),
            ],
            [self.base, self.configs, *(c / f"{part}.spacy" for c in corpora for part in _PARTS)],
        )

    def _folder(self, name: str) -> Path:
        return self.output / name.removeprefix("relation_")

    def _adapt_ner(self, nlp: Language, dev: Sequence[Doc], like: RelationPipe) -> None:
        adapted = self._train(nlp, "ner", "ner", like, {})
        gold = list(filter(marks_all_mentions, dev))
        before, after = (
            mention_scores(gold, [each.get_pipe("ner")(each.make_doc(d.text)) for d in gold])["f"]
            for each in (nlp, adapted)
        )
        if (after or 0) >= (before or 0):
            _swap(nlp, "ner", adapted)
        else:
            print(
                f"Warning: training made ner worse, so that of {self.base} stays", file=sys.stderr
            )

    def _adapt(self, nlp: Language, pipe: RelationPipe) -> None:
        """What was configured holds on, and so does the recipe unless a preset is named."""
        kind = "classifier" if isinstance(pipe, RelationClassifier) else "validator"
        old = values_of(pipe.settings)
        recipe = values_of(pipe.settings, _RECIPE) if self.preset == "default" else {}
        if kind == "validator":
            config = self._config(nlp, kind)["components"]["relation_validator"]
            recipe["min_threshold"] = max(old["min_threshold"], config.get("min_threshold", 0))
        overrides = {f"components.relation_{kind}.{key}": value for key, value in recipe.items()}
        overrides |= corpus_settings(self.corpus, kind)
        _swap(nlp, pipe.name, self._train(nlp, kind, pipe.name, pipe, overrides))
        adapted: Any = nlp.get_pipe(pipe.name)
        kept = values_of(pipe.settings, CONFIGURABLE)
        for key in ("max_distance", "sentence_window"):
            kept[key] = max(old[key], getattr(adapted.settings, key))
        adapted.configure(**kept | {"max_learn_rate": adapted.settings.max_learn_rate})

    def _config(self, nlp: Language, kind: str) -> Config:
        return load_preset(self.configs, fit_preset(nlp.meta[PRESET], self.corpus), kind)

    def _mixed(self, nlp: Language, part: str) -> list[Doc]:
        docs = read_docbin(self.corpus / f"{part}.spacy", nlp.vocab)
        taught = read_docbin(self.corpus / "train.spacy", nlp.vocab) if part != "train" else docs
        _add_old_labels(nlp, docs, {t.label for doc in taught for t in doc._.triplets})
        if self.earlier is None:
            return docs
        old = read_docbin(self.earlier / f"{part}.spacy", nlp.vocab)
        wanted = min(len(old), round(self.rehearsal * len(docs)))
        return docs + random.Random(self.seed).sample(old, wanted)

    def _train(
        self, nlp: Language, kind: str, name: str, like: RelationPipe, overrides: dict[str, Any]
    ) -> Language:
        overrides = {"nlp.lang": nlp.lang, "system.seed": self.seed, **overrides}
        config: Any = fit_config(
            self._config(nlp, kind),
            self.output / _DATA,
            max_steps=self.max_steps,
            overrides=overrides,
            width=like.pair_model.model.get_dim("width"),
        )
        with ExitStack() as stack:
            if kind == "ner":
                source = stack.enter_context(without_saved_code(self.base))
                config["components"]["ner"] = {"source": str(source), "component": name}
            else:
                start = {"start_from": str(self.base), "start_name": name}
                config = config.merge({"initialize": {"components": {f"relation_{kind}": start}}})
            train_component(config, self._folder(name), self.gpu_id)
        return load_pipeline(self._folder(name) / "model-best")


def _add_old_labels(nlp: Language, docs: Sequence[Doc], taught: set[str]) -> None:
    """A corpus says nothing of a label that it never uses. For those, the pipeline's own answers
    become gold, or it would learn that they no longer hold."""
    known = [label for pipe in pipes_of(nlp, RelationPipe) for label in pipe.labels]
    taught = {match_label(label, set(known)) or label for label in taught}
    if all(set(pipe.labels) <= taught for pipe in pipes_of(nlp, RelationPipe)):
        return
    run = run_on_gold_mentions(nlp, docs)
    for gold, doc in zip(docs, run.docs, strict=True):
        related = {t.pair for t in gold._.triplets}
        found = dict.fromkeys(run.output(doc))
        gold._.triplets = [
            *gold._.triplets,
            *(
                Triplet(gold[t.head.start : t.head.end], t.label, gold[t.tail.start : t.tail.end])
                for t in found
                if t.label not in taught and t.pair not in related
            ),
        ]


def _swap(nlp: Language, name: str, source: Language) -> None:
    place = nlp.component_names.index(name)
    nlp.remove_pipe(name)
    where: dict[str, Any] = {"before": place} if place < len(nlp.component_names) else {}
    nlp.add_pipe(source.pipe_names[0], name=name, source=source, **where)
