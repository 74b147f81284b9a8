"""`PairReader`: passages in, logits out, and the training of its network."""

import json
from collections.abc import Mapping, Sequence
from contextlib import AbstractContextManager
from dataclasses import asdict, dataclass, replace
from itertools import count
from typing import Any, NamedTuple

import numpy as np
import torch
from thinc.api import Optimizer, get_torch_default_device
from torch import Tensor

from ...batching import WORDPIECES_PER_BATCH, by_length
from ...errors import RelvalError
from ..hf import pretrained
from ..hf.wordpieces import Wordpieces
from ..onnx.session import GRAPH_FILE
from ..optimizer import Updates, using_params
from .blanks import load_markers, statement_vectors
from .exported import ExportedEncoder
from .network import MarkedEncoder, PairNetwork, summary_place
from .passages import Passage
from .windows import BACKWARD, BOTH, Cutter, Window

_READER_IDS = count()


@dataclass(frozen=True)
class Architecture:
    n_labels: int
    n_types: int
    reading: str
    pooling: str
    hypotheses: str = "none"
    first_position: int | None = None
    """Set where hypotheses are packed."""


class Logits(NamedTuple):
    """One row a query."""

    labels: np.ndarray
    hypotheses: list[np.ndarray]
    read: np.ndarray
    """False where the pair fits no window."""


class Targets(NamedTuple):
    allowed: np.ndarray
    gold: np.ndarray
    groups: int
    """A row's options form this many equal groups, in each of which at most one holds."""


def log_probabilities(logits: Tensor, allowed: Tensor, groups: int) -> Tensor:
    """A softmax over each group and "no relation", which has logit 0 and comes last."""
    grouped = logits.masked_fill(~allowed, -1e4).view(len(logits), groups, -1)
    return torch.nn.functional.pad(grouped, (0, 1)).log_softmax(-1)


def probabilities(logits: np.ndarray, allowed: np.ndarray, groups: int) -> np.ndarray:
    """Shape: rows, groups, a group's options and then "no relation"."""
    rows = torch.from_numpy(logits).double()
    return log_probabilities(rows, torch.from_numpy(allowed), groups).exp().numpy()


class PairReader:
    def __init__(self, encoder: Any, wordpieces: Wordpieces, shape: Architecture) -> None:
        self.shape = shape
        self.wordpieces = wordpieces
        self.network = PairNetwork(encoder, shape.n_labels, shape.pooling)
        self.device = torch.device("cpu") if self.is_optimized else get_torch_default_device()
        self.network.to(self.device)
        self.sample: list[Window] | None = None
        """While it is a list, it collects what is read, for `optimize` to fit the rounding to."""
        self._id, self._optimizer_id = next(_READER_IDS), 0
        self._updates: Updates | None = None

    @classmethod
    def from_pretrained(cls, name: str, shape: Architecture, to_train: bool = True) -> "PairReader":
        transformer, wordpieces = pretrained.download(name)
        encoder = MarkedEncoder(transformer, wordpieces, shape.n_types)
        if not load_markers(encoder, name) and not to_train:
            encoder.roles.weight.data.zero_()  # random ones that are never trained are only noise
        reader = cls(encoder, wordpieces, shape)
        if shape.hypotheses in ("auto", "packed"):
            position = encoder.packing_position()
            if position is None and shape.hypotheses == "packed":
                raise RelvalError(
                    f"{name!r} can't read packed hypotheses exactly: "
                    "set hypotheses to 'separate' or 'none'"
                )
            mode = "separate" if position is None else "packed"
            reader.shape = replace(shape, hypotheses=mode, first_position=position)
        return reader

    def extended(self, n_labels: int, n_types: int) -> "PairReader":
        """With room for more labels and mention types. It takes over this reader's encoder."""
        self._check_trainable()
        encoder = MarkedEncoder(self.network.encoder.transformer, self.wordpieces, n_types)
        shape = replace(self.shape, n_labels=n_labels, n_types=n_types)
        reader = PairReader(encoder, self.wordpieces, shape)
        reader.network.take_weights(self.network)
        return reader

    def optimize(self) -> None:
        """Go over to ONNX Runtime and int8 weights. The heads stay as they are."""
        if not self.is_optimized:
            network, self.device = self.network.cpu(), torch.device("cpu")
            network.encoder = ExportedEncoder.of(
                network.encoder, self.shape.first_position, self.sample or []
            )
        self.sample = None

    @property
    def is_optimized(self) -> bool:
        return isinstance(self.network.encoder, ExportedEncoder)

    def _check_trainable(self) -> None:
        if self.is_optimized:
            raise RelvalError("An optimised pipeline can't be trained: take the one it was made of")

    @property
    def has_label_head(self) -> bool:
        """Text that attends to a hypothesis can't also say, unbiased, which label holds."""
        return self.shape.hypotheses != "separate"

    def predict(self, passages: Sequence[Passage], window: int) -> Logits:
        result = self._blank(passages)
        windows = [w for unit in self._cutter(window).cut(passages) for w in unit]
        if self.sample is not None:
            self.sample += windows
        self.network.eval()
        with torch.inference_mode():
            # ONNX Runtime is fastest on batches that stay in the processor's cache.
            for batch in by_length(windows, len, WORDPIECES_PER_BATCH // (1 + self.is_optimized)):
                self._record(result, batch, *self._forward(batch))
        return result

    def vectors(self, passages: Sequence[Passage], window: int) -> np.ndarray:
        """Each query's statement vector, forward and backward; zeros where it isn't read."""
        n_queries = sum(len(passage.queries) for passage in passages)
        result = np.zeros((n_queries, 2, 2 * self.network.encoder.config.hidden_size), np.float32)
        windows = [w for unit in self._cutter(window).cut(passages) for w in unit]
        if self.sample is not None:
            self.sample += windows
        self.network.eval()
        with torch.inference_mode():
            for batch in by_length(windows, len):
                places = [(w.slots[0].row, int(w.slots[0].sides == BACKWARD)) for w in batch]
                vectors = statement_vectors(self.network.encoder(batch), batch)
                result[tuple(zip(*places, strict=True))] = vectors.cpu().numpy()
        return result

    def learn(
        self, passages: Sequence[Passage], targets: Targets, window: int, dropout: float
    ) -> tuple[float, Logits]:
        """Add the gradients of the mean loss a query. Returns that loss and the logits."""
        self._check_trainable()
        self.network.check_frozen_layers()
        result = self._blank(passages)
        queries = [query for passage in passages for query in passage.queries]
        units = self._cutter(window).cut(passages)
        self.network.train()
        pretrained.set_dropout(self.network, dropout)
        total = 0.0
        for batch in by_length(units, lambda unit: max(map(len, unit)), rows=len):
            windows = [w for unit in batch for w in unit]
            rows, labels, claims = self._forward(windows)
            loss = self._label_loss(rows, labels, targets) if self.has_label_head else 0.0
            asked = [queries[row].hypotheses[i] for w in windows for row, i, _ in w.hypotheses]
            if asked:
                truth = claims.new_tensor([hypothesis.true for hypothesis in asked])
                mean = torch.nn.functional.binary_cross_entropy_with_logits(claims, truth)
                loss = loss + mean * len(rows)
            assert isinstance(loss, Tensor)
            (loss / len(queries)).backward()
            total += loss.item() / len(queries)
            self._record(result, windows, rows, labels.detach(), claims.detach())
        return total, result

    def step(self, sgd: Optimizer, learn_rate: float) -> None:
        """Apply the gradients as `sgd` would, at this rate. Another optimizer starts afresh."""
        self._check_trainable()
        if self._updates is None or self._optimizer_id != id(sgd):
            self._updates = Updates(self.network, self.network.encoder.transformer, self._id)
            self._optimizer_id = id(sgd)
        self._updates.step(sgd, learn_rate)

    def use_params(self, params: Mapping[Any, Any]) -> AbstractContextManager[None]:
        """Read and save for a while with an optimizer's averages of the weights."""
        return using_params(self.network, self._id, params)

    def to_files(self) -> pretrained.Files:
        files = pretrained.to_files(self.network.encoder.config, self.wordpieces, self.network)
        if self.is_optimized:
            files[GRAPH_FILE] = self.network.encoder.session.graph
        return {**files, "architecture.json": json.dumps(asdict(self.shape)).encode()}

    @classmethod
    def from_files(cls, files: Mapping[str, bytes]) -> "PairReader":
        with pretrained.failing_as(pretrained.DAMAGED):
            shape = Architecture(**json.loads(files["architecture.json"]))
            config, wordpieces = pretrained.from_files(files)
            if GRAPH_FILE in files:
                reader = cls(ExportedEncoder(config, files[GRAPH_FILE]), wordpieces, shape)
            else:
                encoder = MarkedEncoder(pretrained.blank_model(config), wordpieces, shape.n_types)
                reader = cls(encoder, wordpieces, shape)
            pretrained.load_weights(reader.network, files)
        reader.network.is_saved = True
        return reader

    def _cutter(self, window: int) -> Cutter:
        limit = pretrained.input_limit(self.network.encoder.config)
        packed = self.shape.first_position is not None
        return Cutter(self.wordpieces, self.shape.reading, packed, window, limit)

    def _blank(self, passages: Sequence[Passage]) -> Logits:
        queries = [query for passage in passages for query in passage.queries]
        return Logits(
            np.zeros((len(queries), 2 * self.shape.n_labels), dtype=np.float32),
            [np.zeros(len(query.hypotheses)) for query in queries],
            np.zeros(len(queries), dtype=bool),
        )

    def _forward(self, windows: Sequence[Window]) -> tuple[np.ndarray, Tensor, Tensor]:
        """The rows that these windows answer, their label logits, and each hypothesis's logit."""
        states = self.network.encoder(windows, self.shape.first_position)
        summaries = [summary_place(self.network.encoder.config, window) for window in windows]
        slots = np.array([(*s, i, summaries[i]) for i, w in enumerate(windows) for s in w.slots])
        rows, row_of_slot = np.unique(slots[:, 0], return_inverse=True)
        places = torch.as_tensor(slots[:, [6, 2, 3, 4, 5, 7]], device=self.device)
        logits = self.network.label_head(states, places)
        if slots[0, 1] != BOTH:  # one pass for each direction, which fills its half of the row
            backward = torch.as_tensor(slots[:, 1:2] == BACKWARD, device=self.device)
            own = logits[:, : self.shape.n_labels]
            logits = torch.cat([own * ~backward, own * backward], 1)
        labels = logits.new_zeros(len(rows), logits.shape[1])
        labels = labels.index_add(0, torch.as_tensor(row_of_slot, device=self.device), logits)

        numbers, ends = [], []
        for i, window in enumerate(windows):
            end = len(window.ids) - 1
            for _, _, block in window.hypotheses:
                end += len(block)
                numbers.append(i)
                ends.append(summaries[i] if self.shape.first_position is None else end)
        return rows, labels, self.network.hypothesis_head(states[numbers, ends])[:, 0]

    def _label_loss(self, rows: np.ndarray, logits: Tensor, targets: Targets) -> Tensor:
        allowed = torch.as_tensor(targets.allowed[rows], device=self.device)
        gold = torch.as_tensor(targets.gold[rows], device=self.device)
        gold = gold.view(len(rows), targets.groups, -1)
        right = torch.cat([gold, ~gold.any(-1, keepdim=True)], -1)
        scores = log_probabilities(logits, allowed, targets.groups)
        return -scores.masked_fill(~right, -torch.inf).logsumexp(-1).sum()

    @staticmethod
    def _record(
        result: Logits, windows: Sequence[Window], rows: np.ndarray, labels: Tensor, claims: Tensor
    ) -> None:
        result.labels[rows] += labels.cpu().numpy()
        result.read[rows] = True
        places = [(row, i) for window in windows for row, i, _ in window.hypotheses]
        for (row, i), logit in zip(places, claims.tolist(), strict=True):
            result.hypotheses[row][i] = logit
