"""The marker model's torch network behind Thinc's interface."""

import json
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import asdict, replace
from functools import partial
from typing import Any, Self, get_args

import numpy as np
import srsly
import torch
from thinc.api import Optimizer, Shim, get_torch_default_device, xp2torch
from torch import Tensor

from spacy_relval_plugin.settings import Hypotheses, MarkerSettings

from ...batching import WORDPIECES_PER_BATCH, by_padded_size
from ...errors import RelvalError, check_choice, check_fields
from ..devices import CopiedToChildren
from ..hf import pretrained
from ..onnx.session import GRAPH_FILE
from ..optimizer import Updates, using_params
from ..pairs import Pair
from .blanks import load_markers
from .encoder import MarkedEncoder
from .exported import ExportedEncoder
from .network import Architecture, PairNetwork
from .passages import to_passages
from .windows import Cutter, Unit, Window

ARCHITECTURE_FILE = "architecture.json"


class MarkerShim(Shim, CopiedToChildren):
    """A row of scores has each label's logit forward, then backward, then one for each of the
    pair's hypotheses. That of a pair which fits no window is NaN."""

    def __init__(self, settings: MarkerSettings, hypotheses: str = "none") -> None:
        super().__init__(None)
        self.sample: list[Window] | None = None
        """While it is a list, it collects what is read, for `optimize` to fit the rounding to."""
        self._updates: Updates | None = None
        self.configure(settings, hypotheses)

    @property
    def network(self) -> PairNetwork:
        return self._model

    @property
    def shape(self) -> Architecture:
        return self.network.shape

    @property
    def is_optimized(self) -> bool:
        return isinstance(self.network.encoder, ExportedEncoder)

    def configure(self, settings: MarkerSettings, hypotheses: str) -> None:
        """What a network's weights depend on takes effect at the next `initialize`."""
        check_fields(settings)
        check_choice("hypotheses", hypotheses, get_args(Hypotheses))
        if settings.pooling == "cls" and settings.reading == "sentence":
            raise RelvalError(
                "pooling 'cls' gives one answer a pass: set reading to 'pair' or 'ordered_pair'"
            )
        self.settings, self.hypotheses = settings, hypotheses
        if self._model is not None and not self.is_optimized:
            self.network.freeze(settings.frozen_layers, settings.freeze_embeddings)
            self.network.encoder.mixed_precision = settings.mixed_precision

    def initialize(self, n_labels: int, n_types: int) -> None:
        settings, mode = self.settings, self.hypotheses
        transformer, wordpieces = pretrained.download(settings.encoder)
        encoder = MarkedEncoder(transformer, wordpieces, n_types)
        load_markers(encoder, settings.encoder)
        shape = Architecture(
            n_labels, n_types, settings.reading, settings.pooling, settings.markers, mode
        )
        network = PairNetwork(encoder, shape).to(get_torch_default_device())
        if mode in ("auto", "packed"):
            position = encoder.packing_position()
            if position is None and mode == "packed":
                raise RelvalError(
                    f"{settings.encoder!r} can't read packed hypotheses exactly: "
                    "set hypotheses to 'separate' or 'none'"
                )
            mode = "separate" if position is None else "packed"
            network.shape = replace(shape, hypotheses=mode, first_position=position)
        self._take(network)

    def extend(self, start: MarkerShim, n_labels: int, n_types: int) -> None:
        """Take over the weights of `start`, with room for more labels and mention types."""
        start._check_trainable()
        old = start.network
        encoder = MarkedEncoder(old.encoder.transformer, old.encoder.wordpieces, n_types)
        network = PairNetwork(encoder, replace(old.shape, n_labels=n_labels, n_types=n_types))
        network.to(get_torch_default_device()).take_weights(old)
        self._take(network)

    def optimize(self) -> None:
        """Go over to ONNX Runtime and int8 weights. The heads stay as they are."""
        if not self.is_optimized:
            network = self.network.cpu()
            network.encoder = ExportedEncoder.of(
                network.encoder, self.shape.first_position, self.sample or []
            )
        self.sample = None

    def unread(self, pairs: Sequence[Pair]) -> np.ndarray:
        width = 2 * self.shape.n_labels + max((len(pair.hypotheses) for pair in pairs), default=0)
        return np.full((len(pairs), width), np.nan, np.float32)

    def score(self, pairs: Sequence[Pair], types: Sequence[str]) -> np.ndarray:
        scores = self.unread(pairs)
        return self._predict(pairs, types, scores, partial(self.network, width=scores.shape[1]))

    def vectors(self, pairs: Sequence[Pair]) -> np.ndarray:
        """Each pair's vector, forward and backward; zeros where it isn't read."""
        blank = np.zeros((len(pairs), 2, 2 * self.network.encoder.config.hidden_size), np.float32)
        return self._predict(pairs, (), blank, self.network.vectors)

    def begin_updates(
        self, pairs: Sequence[Pair], types: Sequence[str], dropout: float
    ) -> Iterator[tuple[np.ndarray, np.ndarray, Callable[[Any], None]]]:
        """Yield some pairs' numbers, their scores and a callback for their gradient. A caller that
        answers each before it draws the next needs the memory of one batch."""
        self._check_trainable()
        self.network.check_frozen_layers()
        units, numbers = self._cut(pairs, types)
        width = self.unread(pairs).shape[1]
        pretrained.set_dropout(self.network.train(), dropout)
        for batch in by_padded_size(units, lambda unit: max(map(len, unit)), rows=len):
            rows, scores = self.network([window for unit in batch for window in unit], width)
            yield numbers[rows], scores.detach().cpu().numpy(), partial(_backward, scores)

    def finish_update(self, optimizer: Optimizer) -> None:
        """Another optimizer starts afresh."""
        if self._model is None:
            return
        self._check_trainable()
        if self._updates is None or self._updates.optimizer_id != id(optimizer):
            transformer = self.network.encoder.transformer
            self._updates = Updates(self.network, transformer, self.id, id(optimizer))
        self._updates.step(optimizer, self.settings.max_learn_rate)

    @contextmanager
    def use_params(self, params: Mapping[Any, Any]) -> Iterator[None]:
        with using_params(self._model, self.id, params):
            yield

    def to_files(self) -> pretrained.Files:
        encoder = self.network.encoder
        files = pretrained.to_files(encoder.config, encoder.wordpieces, self.network)
        if self.is_optimized:
            files[GRAPH_FILE] = encoder.session.graph
        return {**files, ARCHITECTURE_FILE: json.dumps(asdict(self.shape)).encode()}

    def from_files(self, files: Mapping[str, bytes]) -> Self:
        # Formats 1 to 3 have `markers` only among the component's settings.
        saved = {"markers": self.settings.markers, **json.loads(files[ARCHITECTURE_FILE])}
        shape, (config, wordpieces) = Architecture(**saved), pretrained.from_files(files)
        if GRAPH_FILE in files:
            network = PairNetwork(ExportedEncoder(config, wordpieces, files[GRAPH_FILE]), shape)
        else:
            encoder = MarkedEncoder(pretrained.blank_model(config), wordpieces, shape.n_types)
            network = PairNetwork(encoder, shape).to(get_torch_default_device())
        pretrained.load_weights(network, files)
        network.is_saved = True
        self._take(network)
        return self

    def to_bytes(self) -> bytes:
        return srsly.msgpack_dumps({} if self._model is None else self.to_files())

    def from_bytes(self, data: bytes) -> Self:
        files: Any = srsly.msgpack_loads(data)
        return self.from_files(files) if files else self

    def _take(self, network: PairNetwork) -> None:
        super().__init__(network)  # with a new id, by which an optimizer knows the weights
        self._updates = None
        self.configure(self.settings, self.hypotheses)

    def _check_trainable(self) -> None:
        if self.is_optimized:
            raise RelvalError("An optimised pipeline can't be trained: take the one it was made of")

    def _cut(self, pairs: Sequence[Pair], types: Sequence[str]) -> tuple[list[Unit], np.ndarray]:
        """The windows, and for each of their rows the number of its pair."""
        shape, encoder = self.shape, self.network.encoder
        passages, numbers = to_passages(pairs, types if shape.markers == "typed" else ())
        packed, limit = shape.first_position is not None, pretrained.input_limit(encoder.config)
        cutter = Cutter(encoder.wordpieces, shape.reading, packed, self.settings.window, limit)
        return cutter.cut(passages), numbers

    @torch.inference_mode()
    def _predict(
        self,
        pairs: Sequence[Pair],
        types: Sequence[str],
        result: np.ndarray,
        read: Callable[[list[Window]], tuple[np.ndarray, Tensor]],
    ) -> np.ndarray:
        """A pair's windows may fall into several batches, each of which adds its part."""
        units, numbers = self._cut(pairs, types)
        windows = [window for unit in units for window in unit]
        if self.sample is not None:
            self.sample += windows
        self.network.eval()
        # ONNX Runtime is fastest on batches that stay in the processor's cache.
        for batch in by_padded_size(windows, len, WORDPIECES_PER_BATCH // (1 + self.is_optimized)):
            rows, values = read(batch)
            result[numbers[rows]] = np.nan_to_num(result[numbers[rows]]) + values.cpu().numpy()
        return result


def _backward(scores: Tensor, gradient: Any) -> None:
    scores.backward(xp2torch(gradient, device=scores.device))
