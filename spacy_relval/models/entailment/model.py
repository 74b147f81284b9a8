"""A pretrained entailment model: does this text state that sentence?"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import torch
from spacy.util import registry
from thinc.api import get_torch_default_device
from torch import Tensor, nn

from spacy_relval_plugin.settings import ValidatorSettings

from ...batching import by_padded_size, first_within
from ...errors import RelvalError
from ..devices import CopiedToChildren, autocast
from ..hf import pretrained
from ..hf.wordpieces import Pieces, Wordpieces
from ..onnx.export import SAMPLE_WORDPIECES, export
from ..onnx.session import GRAPH_FILE, Session

_KIND = "AutoModelForSequenceClassification"
Input = tuple[tuple[int, ...], tuple[int, ...]]
"""The wordpieces of a premise and of a hypothesis."""


class Question(NamedTuple):
    premise: str
    start: int
    end: int
    """The characters of the premise that must be read if it is too long to read whole."""
    hypothesis: str


class _Classify(nn.Module):
    def __init__(self, model: Any, wordpieces: Wordpieces) -> None:
        super().__init__()
        self.model, self.segmented = model, wordpieces.segments != "none"

    def forward(self, ids: Tensor, segments: Tensor) -> Tensor:
        """Padding is segment -1."""
        inputs = {"input_ids": ids, "attention_mask": (segments >= 0).long()}
        if self.segmented:
            inputs["token_type_ids"] = segments.clamp(min=0)
        return self.model(**inputs).logits


class EntailmentModel(CopiedToChildren):
    def __init__(self, config: Any, model: Any, wordpieces: Wordpieces, name: str) -> None:
        """`model` is a torch one, or the `Session` of its export."""
        labels = {i: str(label) for i, label in config.id2label.items()}
        entailed = [i for i, label in labels.items() if label.lower().startswith("entail")]
        if len(entailed) != 1 or len(labels) < 2:
            raise RelvalError(
                f"{name!r} is not an entailment model: its config has the classes "
                f"{', '.join(list(labels.values())[:5])}, and none is called 'entailment'"
            )
        self.entailed = entailed[0]
        self.config, self.model, self.wordpieces = config, model, wordpieces
        self.sample: list[Input] | None = None
        """While it is a list, it collects what is read, for `optimize` to fit the rounding to."""
        self.device = get_torch_default_device()
        if not isinstance(model, Session):
            model.eval().to(self.device)

    @classmethod
    def from_pretrained(cls, name: str) -> EntailmentModel:
        model, wordpieces = pretrained.download(name, _KIND)
        return cls(model.config, model, wordpieces, name)

    @classmethod
    def from_files(cls, files: Mapping[str, bytes]) -> EntailmentModel:
        config, wordpieces = pretrained.from_files(files)
        if GRAPH_FILE in files:
            return cls(config, Session(files[GRAPH_FILE]), wordpieces, "The saved model")
        model = pretrained.blank_model(config, _KIND)
        pretrained.load_weights(model, files)
        return cls(config, model, wordpieces, "The saved model")

    def to_files(self) -> pretrained.Files:
        if isinstance(self.model, Session):
            files = pretrained.to_files(self.config, self.wordpieces, nn.Module())
            return files | {GRAPH_FILE: self.model.graph}
        return pretrained.to_files(self.config, self.wordpieces, self.model)

    def optimize(self) -> None:
        """Go over to ONNX Runtime and int8 weights."""
        if not isinstance(self.model, Session):
            self.model.cpu().set_attn_implementation("eager")
            texts = ["a b", "a b c d e", "a", "a b c d e f g h i j k"]
            inputs: Any = [
                self._input(self.wordpieces.split(t), Question(t, 0, 1, t)) for t in texts
            ]
            checks = [self._arrays(inputs[:2]), self._arrays(inputs[1:])]
            chosen = first_within(self.sample or [], _length, SAMPLE_WORDPIECES)
            typical = (self._arrays([each]) for each in chosen)
            module = _Classify(self.model, self.wordpieces)
            self.model = Session(export(module, checks, typical))
        self.sample = None

    def log_odds(self, questions: Sequence[Question], mixed_precision: bool) -> list[float | None]:
        """Of entailment against the other classes; None for a question too long to read."""
        premises = {text: self.wordpieces.split(text) for text in {q.premise for q in questions}}
        inputs = [self._input(premises[q.premise], q) for q in questions]
        answers: dict[Any, float] = {}
        distinct = [pair for pair in dict.fromkeys(inputs) if pair is not None]
        if self.sample is not None:
            self.sample += distinct
        for batch in by_padded_size(distinct, _length):
            answers.update(zip(batch, self._forward(batch, mixed_precision), strict=True))
        return [answers.get(pair) for pair in inputs]

    def _input(self, premise: Pieces, question: Question) -> Input | None:
        wp = self.wordpieces
        second = (*wp.joining, *wp.split(question.hypothesis).ids, *wp.ending)
        room = pretrained.input_limit(self.config) - len(wp.opening + wp.parting) - len(second)
        start, end = premise.covering(question.start, question.end)
        if end - start > room:
            return None
        low = max(0, min(start - (room - (end - start)) // 2, len(premise.ids) - room))
        return (*wp.opening, *premise.ids[low : low + room], *wp.parting), second

    def _arrays(self, batch: Sequence[Input]) -> dict[str, np.ndarray]:
        shape = len(batch), max(map(_length, batch))
        ids, segments = (np.full(shape, v, np.int64) for v in (self.config.pad_token_id or 0, -1))
        for row, (a, b) in enumerate(batch):
            start = shape[1] - len(a + b) if pretrained.sums_up_last(self.config) else 0
            ids[row, start : start + len(a + b)] = a + b
            segments[row, start : start + len(a + b)] = self.wordpieces.segment_ids(len(a), len(b))
        return {"ids": ids, "segments": segments}

    def _forward(self, batch: Sequence[Input], mixed_precision: bool) -> list[float]:
        inputs = self._arrays(batch)
        if isinstance(self.model, Session):
            logits = torch.from_numpy(self.model(inputs))
        else:
            with torch.inference_mode(), autocast(self.device, mixed_precision):
                tensors = (torch.from_numpy(x).to(self.device) for x in inputs.values())
                logits = _Classify(self.model, self.wordpieces)(*tensors).float()
        others = [i for i in range(logits.shape[1]) if i != self.entailed]
        return (logits[:, self.entailed] - logits[:, others].logsumexp(1)).tolist()


def _length(pair: Input) -> int:
    return len(pair[0]) + len(pair[1])


Entailment = Callable[[Sequence[Question]], Sequence[float | None]]
"""The log-odds that each premise entails its hypothesis; None where it is too long to read."""


@registry.misc("spacy_relval.HuggingFaceEntailment.v1")
@dataclass
class HuggingFaceEntailment:
    name: str = ValidatorSettings.entailment_model
    mixed_precision: bool = True

    @cached_property
    def model(self) -> EntailmentModel:
        """Loaded on first use: `spacy.load` makes the component before it reads the saved one."""
        return EntailmentModel.from_pretrained(self.name)

    def __call__(self, questions: Sequence[Question]) -> Sequence[float | None]:
        return self.model.log_odds(questions, self.mixed_precision)
