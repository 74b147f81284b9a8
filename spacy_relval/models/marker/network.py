"""The marker model's torch network: an encoder and two heads."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from ...errors import RelvalError
from .encoder import summary_place
from .windows import BACKWARD, BOTH, Window

_DISTANCES = (1, 2, 3, 4, 5, 7, 9, 13, 17, 25, 33, 49, 65)
_DISTANCE_WIDTH = 32
_SLOTS_AT_ONCE = 2048


@dataclass(frozen=True)
class Architecture:
    n_labels: int
    n_types: int
    reading: str
    pooling: str
    markers: str = "typed"
    hypotheses: str = "none"
    first_position: int | None = None
    """Set where hypotheses are packed."""


def pair_vectors(states: Tensor, windows: Sequence[Window]) -> Tensor:
    """Each window's two start markers, head first, joined and scaled to length 1."""
    rows = torch.arange(len(windows))
    starts = zip(*((w.slots[0].head_open, w.slots[0].tail_open) for w in windows), strict=True)
    return nn.functional.normalize(torch.cat([states[rows, list(at)] for at in starts], 1))


class LabelHead(nn.Module):
    """Slots to logits: every label from the head mention to the tail, then the other way."""

    def __init__(self, width: int, n_labels: int, pooling: str) -> None:
        super().__init__()
        self.pooling = pooling
        if pooling == "cls":
            self.output = nn.Sequential(nn.Dropout(), nn.Linear(width, 2 * n_labels))
            return
        self.distance = nn.Embedding(2 * (len(_DISTANCES) + 1), _DISTANCE_WIDTH)
        n_inputs = width * (6 if pooling == "spans" else 3) + _DISTANCE_WIDTH
        self.output = nn.Sequential(
            nn.Dropout(), nn.Linear(n_inputs, width), nn.GELU(), nn.Linear(width, n_labels)
        )

    def forward(self, states: Tensor, slots: Tensor) -> Tensor:
        """A row of `slots` is a window's number, a `Slot`'s markers, and the `summary_place`."""
        if self.pooling == "cls":
            return self.output(states[slots[:, 0], slots[:, 5]])
        sums = states.float().cumsum(1)
        return torch.cat([self._both_ways(states, sums, s) for s in slots.split(_SLOTS_AT_ONCE)])

    def _both_ways(self, states: Tensor, sums: Tensor, slots: Tensor) -> Tensor:
        window, head_open, head_close, tail_open, tail_close, _ = slots.unbind(1)

        def mean(after: Tensor, last: Tensor) -> Tensor:
            last = torch.maximum(after, last)
            return (sums[window, last] - sums[window, after]) / (last - after).clamp(min=1)[:, None]

        gap = torch.minimum(head_close, tail_close), torch.maximum(head_open, tail_open) - 1
        bucket = torch.bucketize(gap[1] - gap[0], slots.new_tensor(_DISTANCES), right=True)
        head, tail = [states[window, head_open]], [states[window, tail_open]]
        shared = [head[0] * tail[0]]
        if self.pooling == "spans":
            head.append(mean(head_open, head_close - 1))
            tail.append(mean(tail_open, tail_close - 1))
            shared.append(mean(*gap))
        later = (tail_open > head_open).long()
        forward = torch.cat([*head, *tail, *shared, self.distance(2 * bucket + later)], 1)
        backward = torch.cat([*tail, *head, *shared, self.distance(2 * bucket + 1 - later)], 1)
        return torch.cat([self.output(forward), self.output(backward)], 1)


class PairNetwork(nn.Module):
    def __init__(self, encoder: Any, shape: Architecture) -> None:
        """`encoder` is a `MarkedEncoder`, or its export to ONNX."""
        super().__init__()
        width = encoder.config.hidden_size
        self.encoder, self.shape = encoder, shape
        self.is_saved = False
        """A saved network has to load, whether or not it can be frozen as its settings say."""
        self._frozen_layers = 0
        self.label_head = LabelHead(width, shape.n_labels, shape.pooling)
        self.hypothesis_head = nn.Sequential(
            nn.Dropout(), nn.Linear(width, width), nn.GELU(), nn.Linear(width, 1)
        )

    def forward(self, windows: Sequence[Window], width: int) -> tuple[np.ndarray, Tensor]:
        """The rows that these windows answer, and for each the logits of the labels and then of
        the hypotheses, padded to this width."""
        shape = self.shape
        states = self.encoder(windows, shape.first_position)
        summaries = [summary_place(self.encoder.config, window) for window in windows]
        slots = np.array([(*s, i, summaries[i]) for i, w in enumerate(windows) for s in w.slots])
        logits = self.label_head(
            states, torch.as_tensor(slots[:, [6, 2, 3, 4, 5, 7]]).to(states.device)
        )
        if shape.hypotheses == "separate":
            logits = logits.detach()
        rows, places, scores = _by_row(slots[:, 0], logits, slots[:, 1], width)

        ends, cells = [], []
        for i, window in enumerate(windows):
            end = len(window.ids) - 1
            for row, number, block in window.hypotheses:
                end += len(block)
                ends.append((i, summaries[i] if shape.first_position is None else end))
                cells.append((places[row], 2 * shape.n_labels + number))
        if ends:
            scores[_columns(cells)] = self.hypothesis_head(states[_columns(ends)])[:, 0]
        return rows, scores

    def vectors(self, windows: Sequence[Window]) -> tuple[np.ndarray, Tensor]:
        """As `forward`, with a vector in the place of each direction's logits."""
        vectors = pair_vectors(self.encoder(windows), windows).repeat(1, 2)
        rows, sides = np.array([window.slots[0][:2] for window in windows]).T
        rows, _, both = _by_row(rows, vectors, sides, vectors.shape[1])
        return rows, both.view(len(rows), 2, -1)

    def take_weights(self, old: PairNetwork) -> None:
        """From a network with fewer labels and mention types. Theirs come first in this one."""
        own = self.state_dict()
        for name, weights in old.state_dict().items():
            halves = 2 if self.label_head.pooling == "cls" and name.startswith("label_head") else 1
            for target, source in zip(own[name].chunk(halves), weights.chunk(halves), strict=True):
                target[: len(source)] = source

    def freeze(self, layers: int, word_embeddings: bool) -> None:
        """With frozen layers, all below them is frozen too, so no gradient has to pass them."""
        self._frozen_layers = layers
        if not self.is_saved:
            self.check_frozen_layers()
        transformer = self.encoder.transformer
        self.encoder.requires_grad_(not layers)
        if word_embeddings:
            transformer.get_input_embeddings().requires_grad_(False)
        for stack in _layer_stacks(transformer, _depth(transformer)):
            stack[layers:].requires_grad_(True)

    def check_frozen_layers(self) -> None:
        layers, transformer = self._frozen_layers, self.encoder.transformer
        depth = _depth(transformer)
        if layers > depth > 0:
            raise RelvalError(f"frozen_layers is {layers}, but the encoder has only {depth} layers")
        if layers not in (0, depth) and not _layer_stacks(transformer, depth):
            raise RelvalError(
                f"frozen_layers is {layers}, but the layers of a {transformer.config.model_type} "
                "encoder can't be frozen one by one: set it to 0"
            )


def _by_row(
    rows: np.ndarray, values: Tensor, sides: np.ndarray, width: int
) -> tuple[np.ndarray, dict[int, int], Tensor]:
    """The distinct rows, the place of each, and the sum of its slots' values. A slot that reads
    one direction has its answer in the first half, and fills that direction's half of its row."""
    if sides[0] != BOTH:
        backward = torch.as_tensor(sides[:, None] == BACKWARD, device=values.device)
        own = values[:, : values.shape[1] // 2]
        values = torch.cat([own * ~backward, own * backward], 1)
    places = {row: i for i, row in enumerate(dict.fromkeys(rows.tolist()))}
    index = torch.tensor([places[row] for row in rows.tolist()], device=values.device)
    sums = values.new_zeros(len(places), values.shape[1]).index_add(0, index, values)
    return np.array(list(places)), places, nn.functional.pad(sums, (0, width - sums.shape[1]))


def _columns(cells: Sequence[tuple[int, int]]) -> tuple[list[int], ...]:
    return tuple(map(list, zip(*cells, strict=True)))


def _depth(transformer: Any) -> int:
    return getattr(transformer.config, "num_hidden_layers", 0)


def _layer_stacks(module: nn.Module, depth: int) -> list[Any]:
    """The outermost lists with one entry a layer. XLM has four; ALBERT's layers share one entry."""
    if isinstance(module, nn.ModuleList):
        return [module] if len(module) == depth else []
    return [stack for child in module.children() for stack in _layer_stacks(child, depth)]
