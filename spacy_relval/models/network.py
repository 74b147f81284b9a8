"""The torch network of both components: an encoder with markers, and two heads."""

from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor, nn

from .batching import padded
from .pretrained import has_segments
from .windows import SYMBOLS, Window

_DISTANCES = (1, 2, 3, 4, 5, 7, 9, 13, 17, 25, 33, 49, 65)
_DISTANCE_WIDTH = 32
_SLOTS_AT_ONCE = 2048


class MarkedEncoder(nn.Module):
    """Windows to one vector a wordpiece."""

    def __init__(self, transformer: Any, n_types: int) -> None:
        super().__init__()
        self.transformer = transformer
        words = transformer.get_input_embeddings().weight
        self.roles = nn.Embedding(len(SYMBOLS) + 1, words.shape[1], padding_idx=0)
        self.types = nn.Embedding(n_types + 1, words.shape[1], padding_idx=0)
        with torch.no_grad():
            for table in (self.roles, self.types):
                table.weight *= 0.5 * words[:2000].std()

    def forward(self, windows: Sequence[Window], first_position: int | None = None) -> Tensor:
        """With `first_position`, hypotheses are packed: each sees the text and itself, at the
        positions it would have alone, and the text sees none of them."""
        device = self.roles.weight.device
        ids, blocks, positions = [], [], []
        for window in windows:
            ids.append(list(window.ids))
            blocks.append([0] * len(window.ids))
            positions.append(list(range(len(window.ids))))
            for number, (_, _, block) in enumerate(window.hypotheses, 1):
                ids[-1] += block
                blocks[-1] += [number] * len(block)
                positions[-1] += range(len(window.ids), len(window.ids) + len(block))
        block_ids = padded(blocks, device, -1)
        vectors = self.transformer.get_input_embeddings()(padded(ids, device))
        roles = padded([window.roles for window in windows], device)
        marks = self.roles(roles) + self.types(padded([w.types for w in windows], device))
        vectors = vectors + nn.functional.pad(marks, (0, 0, 0, vectors.shape[1] - roles.shape[1]))

        inputs = {"inputs_embeds": vectors, "attention_mask": (block_ids >= 0).long()}
        if has_segments(self.transformer):
            inputs["token_type_ids"] = (block_ids > 0).long()
        if first_position is not None:
            keys, queries = block_ids[:, None, None, :], block_ids[:, None, :, None]
            hidden = (keys != 0) & (keys != queries)
            inputs["attention_mask"] = hidden * torch.finfo(torch.float32).min
            inputs["position_ids"] = padded(positions, device) + first_position
        return self.transformer(**inputs).last_hidden_state

    def packing_position(self, text: list[int], hypothesis: list[int]) -> int | None:
        """The first position id with which packing is exact for this encoder, if there is one."""
        blank = [0] * len(text)
        alone = Window(text, blank, blank)
        one = Window(text, blank, blank, [], [(0, 0, hypothesis)])
        two = Window(text, blank, blank, [], [(0, 0, hypothesis[::-1]), (0, 1, hypothesis)])
        self.eval()
        with torch.no_grad():
            expected = self([alone])[0]
            for position in (0, 2):
                try:
                    first, second = self([one], position)[0], self([two], position)[0]
                except (RuntimeError, ValueError, TypeError, IndexError, AttributeError):
                    return None
                same_text = torch.allclose(second[: len(text)], expected, atol=1e-4)
                if same_text and torch.allclose(first[-1], second[-1], atol=1e-4):
                    return position
        return None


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
        """A row of `slots` is a window's number and the four marker places of a `Slot`."""
        if self.pooling == "cls":
            return self.output(states[slots[:, 0], 0])
        sums = states.float().cumsum(1)
        return torch.cat([self._both_ways(states, sums, s) for s in slots.split(_SLOTS_AT_ONCE)])

    def _both_ways(self, states: Tensor, sums: Tensor, slots: Tensor) -> Tensor:
        window, head_open, head_close, tail_open, tail_close = slots.unbind(1)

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
    def __init__(self, transformer: Any, n_labels: int, n_types: int, pooling: str) -> None:
        super().__init__()
        width = transformer.config.hidden_size
        self.encoder = MarkedEncoder(transformer, n_types)
        self.label_head = LabelHead(width, n_labels, pooling)
        self.hypothesis_head = nn.Sequential(
            nn.Dropout(), nn.Linear(width, width), nn.GELU(), nn.Linear(width, 1)
        )

    def freeze(self, layers: int, word_embeddings: bool) -> None:
        """With frozen layers, all below them is frozen too, so no gradient has to pass them."""
        transformer = self.encoder.transformer
        transformer.get_input_embeddings().requires_grad_(not word_embeddings)
        if layers:
            self.encoder.requires_grad_(False)
            stack = next(m for m in transformer.modules() if isinstance(m, nn.ModuleList))
            stack[layers:].requires_grad_(True)

    def set_dropout(self, rate: float) -> None:
        """Attention weights get none: on a CPU it would switch off the fused attention kernel."""
        for name, module in self.named_modules():
            if isinstance(module, nn.Dropout):
                attention = name.endswith(("self.dropout", "attention.dropout", "attn.dropout"))
                module.p = 0.0 if attention else rate
