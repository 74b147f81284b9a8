"""The experiment of Moreno, Doucet and Grau (2021): validators that pick among classifiers."""

import shutil
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean
from typing import Any

import spacy
from spacy.language import Language
from spacy.tokens import Doc

from ..corpus.docs import read_docbin, write_docbins
from ..doc.votes import PROPOSAL, read_votes, votes_by_pair
from ..gold import judged_pairs
from ..outputs import DOCBIN, FolderKind, Output
from ..pipeline.metrics import Gold, score_triplets
from ..pipeline.pipes import run_with_gold
from ..pipeline.voter import RelationVoter
from ..terminal import as_text, percent
from .presets import load_preset
from .trainer import COMPONENT, fit_config, train_component

_SAMPLE = 8
"""`spacy train` scores a validator with no classifier before it, which costs a pass for each
label. So it gets only this many development Docs, and the best epoch is chosen afterwards."""
_CHECKPOINTS = FolderKind(
    "a validator's checkpoints",
    lambda folder: {p.parent.name for p in folder.glob("[0-9]*/meta.json")},
)


@spacy.registry.callbacks("spacy_relval.keep_checkpoints.v1")
def keep_checkpoints(path: str) -> Callable[[Language], Language]:
    def keep(nlp: Language) -> Language:
        pipe: Any = nlp.pipeline[0][1]
        if pipe.updates > 1:
            nlp.to_disk(Path(path, str(pipe.updates)))
        return nlp

    return keep


@dataclass
class Experiment:
    configs: Path
    corpus: Path
    output: Path
    runs: int = 5
    validators: int = 5
    epochs: int = 5
    encoder: str = ""
    learn_rate: float = 0.0
    sentences: int = 0
    """If not 0, only so many are trained on."""
    gpu_id: int = -1

    def outputs(self) -> list[Output]:
        folders = [(f"classifier-{seed}", COMPONENT) for seed in range(self.runs)]
        folders += [(f"validator-{seed}", COMPONENT) for seed in range(self.validators)]
        folders += [(f"validator-{seed}-epochs", _CHECKPOINTS) for seed in range(self.validators)]
        files = [Output(self.output / name, DOCBIN) for name in ("train.spacy", "sample.spacy")]
        return files + [Output(self.output / name, kind) for name, kind in folders]

    def run(self) -> dict[str, Any]:
        vocab = spacy.blank("en").vocab
        train, dev, test = (
            read_docbin(self.corpus / f"{part}.spacy", vocab) for part in ("train", "dev", "test")
        )
        train = train[: self.sentences or None]
        write_docbins(
            {self.output / "train.spacy": train, self.output / "sample.spacy": dev[:_SAMPLE]}
        )
        # TACRED names a subject and an object, and its official score is the micro-average.
        self._directed = any(p[::-1] not in j for d in train if (j := judged_pairs(d)) for p in j)

        classifiers = [self._train("classifier", seed) for seed in range(self.runs)]
        proposed_dev, proposed = (run_with_gold(_load(classifiers), part) for part in (dev, test))
        singles = [self._f1(test, proposed, folder.parent.name) for folder in classifiers]
        validated, scores, by_epoch, by_candidates = proposed, [], [], {}
        for seed in range(self.validators):
            epochs = self._train_epochs(seed)
            dev_scores = [
                self._f1(dev, run_with_gold(_load([e]), dev, proposed_dev)) for e in epochs
            ]
            best = epochs[dev_scores.index(max(dev_scores))]
            validated = run_with_gold(_load([best], f"validator-{seed}"), test, validated)
            scores.append(self._f1(test, validated, f"validator-{seed}"))
            if seed == 0:
                by_epoch = [
                    self._f1(test, run_with_gold(_load([e]), test, proposed)) for e in epochs
                ]
                by_candidates = _by_candidates(test, validated)

        def voted(docs: list[Doc], over: str, method: str) -> float:
            return self._f1(test, run_with_gold([RelationVoter("voter", over, method)], test, docs))

        return {
            "format": 1,
            "score": "micro-F1" if self._directed else "macro-F1",
            "training_sentences": len(train),
            "epochs": self.epochs,
            "classifiers": {"runs": singles, "voted": voted(proposed, "classifiers", "majority")},
            "averaged": voted(proposed, "classifiers", "average"),
            "validators": {"runs": scores, "voted": voted(validated, "validators", "majority")},
            "by_candidates": by_candidates,
            "by_epoch": by_epoch,
        }

    def _train(self, component: str, seed: int, overrides: dict[str, Any] | None = None) -> Path:
        settings: dict[str, Any] = {
            "system.seed": seed,
            "paths.train": str(self.output / "train.spacy"),
            **{
                f"schedule.{k}": self.epochs
                for k in ("fewest_epochs", "most_epochs", "evaluations")
            },
            **(overrides or {}),
        }
        if self._directed:
            settings[f"components.relation_{component}.reading"] = "ordered_pair"
        if self.learn_rate:
            settings["training.optimizer.learn_rate.initial_rate"] = self.learn_rate
        output = self.output / f"{component}-{seed}"
        recipe = load_preset(self.configs.parent, self.configs.name, component)
        config = fit_config(recipe, self.corpus, encoder=self.encoder, overrides=settings)
        train_component(config, output, self.gpu_id)
        return output / "model-best"

    def _train_epochs(self, seed: int) -> list[Path]:
        """A validator's checkpoint after each epoch."""
        folder = self.output / f"validator-{seed}-epochs"
        for stale in (folder, self.output / f"validator-{seed}"):
            shutil.rmtree(stale, ignore_errors=True)
        folder.mkdir()
        keep = {"@callbacks": "spacy_relval.keep_checkpoints.v1", "path": str(folder)}
        settings = {"paths.dev": str(self.output / "sample.spacy"), "training.before_to_disk": keep}
        self._train("validator", seed, settings)
        return sorted(folder.iterdir(), key=lambda path: int(path.name))

    def _f1(self, gold: Sequence[Doc], docs: Sequence[Doc], source: str | None = None) -> float:
        """Of the validated triplets, or else of those that one component chose."""
        found = [
            [t for vote in read_votes(doc) if vote.source == source for t in vote.chosen]
            if source
            else doc._.validated_triplets
            for doc in docs
        ]
        scores = score_triplets(zip(map(Gold, gold), found, strict=True))
        return scores["micro" if self._directed else "macro"]["f"]


def _load(folders: Iterable[Path], name: str | None = None) -> Iterable[Any]:
    """One component at a time, named for its run."""
    for folder in folders:
        pipe: Any = spacy.load(folder).pipeline[0][1]
        pipe.name = name or folder.parent.name
        yield pipe


def _by_candidates(gold: Sequence[Doc], docs: Sequence[Doc]) -> dict[int, dict[str, int]]:
    """How often the validator picked right, by the number of distinct answers it had."""
    counts: Counter[tuple[int, bool]] = Counter()
    for reference, doc in zip(gold, docs, strict=True):
        for pair, votes in votes_by_pair(doc, PROPOSAL).items():
            true, picked = (
                {t for t in triplets if t.pair == pair}
                for triplets in (reference._.triplets, doc._.validated_triplets)
            )
            counts[len({frozenset(vote.chosen) for vote in votes}), true == picked] += 1
    sizes = sorted({size for size, _ in counts})
    return {size: {"right": counts[size, True], "wrong": counts[size, False]} for size in sizes}


def paper_tables(results: dict[str, Any]) -> str:
    main = [[results["score"], "runs", "average", "best", "voted"]]
    for key, name in (("classifiers", "without validation"), ("validators", "with validation")):
        runs = results[key]["runs"]
        scores = (fmean(runs), max(runs), results[key]["voted"])
        main.append([name, str(len(runs)), *map(percent, scores)])
    main.append(["probabilities averaged (control)", "", "", "", percent(results["averaged"])])
    candidates = [["candidates", "right", "wrong", "% right"]]
    for size, row in results["by_candidates"].items():
        share = percent(row["right"] / (row["right"] + row["wrong"]))
        candidates.append([str(size), str(row["right"]), str(row["wrong"]), share])
    epochs = [
        ["epoch", *(str(i) for i in range(1, len(results["by_epoch"]) + 1))],
        ["first validator", *map(percent, results["by_epoch"])],
    ]
    return "\n\n".join(map(as_text, (main, candidates, epochs)))
