"""The torch network of both components: an encoder with markers, and two heads."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from ...errors import RelvalError
from ..hf.bfloat16 import autocast
from ..hf.pretrained import input_limit, sums_up_last
from ..hf.wordpieces import Wordpieces
from .windows import SYMBOLS, Window

_DISTANCES = (1, 2, 3, 4, 5, 7, 9, 13, 17, 25, 33, 49, 65)
_DISTANCE_WIDTH = 32
_SLOTS_AT_ONCE = 2048


def encoder_inputs(windows: Sequence[Window], first_position: int | None) -> dict[str, np.ndarray]:
    """With `first_position`, hypotheses are packed: each sees the text and itself, at the
    positions it would have alone, and the text sees none of them."""
    ids, roles, types, segments, blocks, positions = np.zeros(
        (6, len(windows), max(map(len, windows))), np.int64
    )
    blocks -= 1
    for row, window in enumerate(windows):
        end = size = len(window.ids)
        ids[row, :end], roles[row, :end], types[row, :end] = window.ids, window.roles, window.types
        segments[row, : len(window.segments)] = window.segments
        blocks[row, :end], positions[row, :end] = 0, np.arange(end)
        for number, (_, _, block) in enumerate(window.hypotheses, 1):
            place = slice(end, end := end + len(block))
            ids[row, place], blocks[row, place] = block, number
            positions[row, place] = np.arange(size, size + len(block))
    inputs = {"ids": ids, "roles": roles, "types": types, "segments": segments, "blocks": blocks}
    return inputs if first_position is None else inputs | {"positions": positions + first_position}


def summary_place(config: Any, window: Window) -> int:
    """Where the encoder's class token stands."""
    return len(window) - 1 if sums_up_last(config) else 0


class MarkedEncoder(nn.Module):
    """Windows to one vector a wordpiece."""

    def __init__(self, transformer: Any, wordpieces: Wordpieces, n_types: int) -> None:
        super().__init__()
        self.transformer, self.config, self.wordpieces = transformer, transformer.config, wordpieces
        self.mixed_precision = True
        words = transformer.get_input_embeddings().weight
        self.roles = nn.Embedding(len(SYMBOLS) + 1, words.shape[1], padding_idx=0)
        self.types = nn.Embedding(n_types + 1, words.shape[1], padding_idx=0)
        with torch.no_grad():
            for table in (self.roles, self.types):
                table.to(words.device).weight *= 0.5 * words[:2000].std()

    def forward(self, windows: Sequence[Window], first_position: int | None = None) -> Tensor:
        device = self.roles.weight.device
        inputs = encoder_inputs(windows, first_position)
        with autocast(device, self.mixed_precision):
            return self.encode(*(torch.from_numpy(x).to(device) for x in inputs.values())).float()

    def encode(
        self,
        ids: Tensor,
        roles: Tensor,
        types: Tensor,
        segments: Tensor,
        blocks: Tensor,
        positions: Tensor | None = None,
    ) -> Tensor:
        """`blocks` is 0 for the text, n for its nth hypothesis, and -1 for padding."""
        words = self.transformer.get_input_embeddings()(ids)
        inputs = {
            "inputs_embeds": words + self.roles(roles) + self.types(types),
            "attention_mask": (blocks >= 0).long(),
        }
        if self.wordpieces.segments != "none":
            inputs["token_type_ids"] = segments
        if positions is not None:
            keys, queries = blocks[:, None, None, :], blocks[:, None, :, None]
            hidden = (keys != 0) & (keys != queries)
            inputs["attention_mask"] = hidden * torch.finfo(torch.bfloat16).min
            inputs["position_ids"] = positions
        return self.transformer(**inputs).last_hidden_state

    def packing_position(self) -> int | None:
        """The first position id with which packing is exact for this encoder, if there is one.

        Packing's mask replaces a sliding window's, which only a text of full length shows.
        """
        self.eval()
        mixed_precision, self.mixed_precision = self.mixed_precision, False
        try:
            lengths = 16, input_limit(self.config)
            exact = (p for p in (0, 2) if all(self._packs(length, p) for length in lengths))
            return next(exact, None)
        except (RuntimeError, ValueError, TypeError, IndexError, AttributeError):
            return None
        finally:
            self.mixed_precision = mixed_precision

    @torch.no_grad()
    def _packs(self, length: int, position: int) -> bool:
        """Whether a text and a hypothesis, of this length together, are read the same with more."""
        wp = self.wordpieces
        claim = [*wp.split("one claim").ids, *wp.ending]
        words = wp.split("Ada works for Acme, and it is a text to read. " * length).ids
        room = max(1, length - len(wp.opening + wp.closing + claim))
        text = [*wp.opening, *words[:room], *wp.closing]
        blank = [0] * len(text)
        alone = self([Window(text, blank, blank)])[0]
        one, two = (
            self([Window(text, blank, blank, [], [(0, 0, block) for block in blocks])], position)[0]
            for blocks in ([claim], [claim[::-1], claim])
        )
        same_text = torch.allclose(two[: len(text)], alone, atol=1e-4)
        return same_text and torch.allclose(one[-1], two[-1], atol=1e-4)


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
    def __init__(self, encoder: Any, n_labels: int, pooling: str) -> None:
        """`encoder` is a `MarkedEncoder`, or its export to ONNX."""
        super().__init__()
        width = encoder.config.hidden_size
        self.encoder = encoder
        self.is_saved = False
        """A saved network has to load, whether or not it can be frozen as its settings say."""
        self._frozen_layers = 0
        self.label_head = LabelHead(width, n_labels, pooling)
        self.hypothesis_head = nn.Sequential(
            nn.Dropout(), nn.Linear(width, width), nn.GELU(), nn.Linear(width, 1)
        )

    def take_weights(self, old: "PairNetwork") -> None:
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


def _depth(transformer: Any) -> int:
    return getattr(transformer.config, "num_hidden_layers", 0)


def _layer_stacks(module: nn.Module, depth: int) -> list[Any]:
    """The outermost lists with one entry a layer. XLM has four; ALBERT's layers share one entry."""
    if isinstance(module, nn.ModuleList):
        return [module] if len(module) == depth else []
    return [stack for child in module.children() for stack in _layer_stacks(child, depth)]
