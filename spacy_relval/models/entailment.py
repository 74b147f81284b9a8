"""A pretrained entailment model: does this text state that sentence?"""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import torch
from thinc.api import get_torch_default_device

from ..errors import RelvalError
from . import pretrained
from .batching import by_length, padded
from .wordpieces import Pieces, Wordpieces

_KIND = "AutoModelForSequenceClassification"


class Question(NamedTuple):
    premise: str
    start: int
    end: int
    """The characters of the premise that must be read if it is too long to read whole."""
    hypothesis: str


class EntailmentModel:
    def __init__(self, model: Any, wordpieces: Wordpieces, name: str) -> None:
        labels = {i: str(label) for i, label in model.config.id2label.items()}
        entailed = [i for i, label in labels.items() if label.lower().startswith("entail")]
        if len(entailed) != 1 or len(labels) < 2:
            raise RelvalError(
                f"{name!r} is not an entailment model: its config has the classes "
                f"{', '.join(list(labels.values())[:5])}, and none is called 'entailment'"
            )
        self.entailed = entailed[0]
        self.device = get_torch_default_device()
        self.model = model.eval().to(self.device)
        self.wordpieces = wordpieces

    @classmethod
    def from_pretrained(cls, name: str) -> "EntailmentModel":
        return cls(*pretrained.download(name, _KIND), name)

    @classmethod
    def from_files(cls, files: Mapping[str, bytes]) -> "EntailmentModel":
        model, wordpieces = pretrained.from_files(files, _KIND)
        pretrained.load_weights(model, files)
        return cls(model, wordpieces, "The saved model")

    def to_files(self) -> pretrained.Files:
        return pretrained.to_files(self.model.config, self.wordpieces, self.model)

    def log_odds(self, questions: Sequence[Question]) -> list[float | None]:
        """Of entailment against the other classes; None for a question too long to read."""
        premises = {text: self.wordpieces.split(text) for text in {q.premise for q in questions}}
        inputs = [self._input(premises[q.premise], q) for q in questions]
        answers: dict[Any, float] = {}
        distinct = [pair for pair in dict.fromkeys(inputs) if pair is not None]
        for batch in by_length(distinct, lambda pair: len(pair[0]) + len(pair[1])):
            answers.update(zip(batch, self._forward(batch), strict=True))
        return [answers.get(pair) for pair in inputs]

    def _input(self, premise: Pieces, question: Question) -> tuple[tuple, tuple] | None:
        wp = self.wordpieces
        second = (*wp.joining, *wp.split(question.hypothesis).ids, *wp.ending)
        room = (
            pretrained.input_limit(self.model.config) - len(wp.opening + wp.closing) - len(second)
        )
        start, end = premise.covering(question.start, question.end)
        if end - start > room:
            return None
        low = max(0, min(start - (room - (end - start)) // 2, len(premise.ids) - room))
        return (*wp.opening, *premise.ids[low : low + room], *wp.closing), second

    def _forward(self, batch: Sequence[tuple[tuple, tuple]]) -> list[float]:
        segments = padded([[0] * len(a) + [1] * len(b) for a, b in batch], self.device, -1)
        padding = self.model.config.pad_token_id or 0
        inputs = {
            "input_ids": padded([[*a, *b] for a, b in batch], self.device, padding),
            "attention_mask": (segments >= 0).long(),
        }
        if pretrained.has_segments(self.model.config):
            inputs["token_type_ids"] = segments.clamp(min=0)
        with torch.inference_mode():
            logits = self.model(**inputs).logits
        others = [i for i in range(logits.shape[1]) if i != self.entailed]
        return (logits[:, self.entailed] - logits[:, others].logsumexp(1)).tolist()
