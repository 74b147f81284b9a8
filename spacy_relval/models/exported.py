"""The encoder of a `PairReader` after `optimize`."""

from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor, nn

from . import int8
from .batching import first_within
from .network import MarkedEncoder, encoder_inputs
from .runtime import Session
from .windows import Window


class ExportedEncoder(nn.Module):
    """It stands in for a `MarkedEncoder`, but can't be trained."""

    def __init__(self, config: Any, graph: bytes) -> None:
        super().__init__()
        self.config, self.session = config, Session(graph)

    @classmethod
    def of(
        cls, encoder: MarkedEncoder, first_position: int | None, sample: Sequence[Window]
    ) -> "ExportedEncoder":
        def inputs(*lengths: int) -> int8.Inputs:
            windows = [
                Window(list(range(5, 5 + n)), [1] * n, [0] * n, [], [(0, 0, [7, 8])] * (n % 3))
                for n in lengths
            ]
            return encoder_inputs(windows, first_position)

        chosen = first_within(sample, len, int8.SAMPLE_WORDPIECES)
        typical = (encoder_inputs([window], first_position) for window in chosen)
        graph = int8.export(_Encode(encoder.cpu()), [inputs(8, 4), inputs(5, 13, 9)], typical)
        return cls(encoder.config, graph)

    def forward(self, windows: Sequence[Window], first_position: int | None = None) -> Tensor:
        return torch.from_numpy(self.session(encoder_inputs(windows, first_position)))


class _Encode(nn.Module):
    def __init__(self, encoder: MarkedEncoder) -> None:
        super().__init__()
        self.encoder = encoder
        encoder.transformer.set_attn_implementation("eager")

    def forward(self, *inputs: Tensor) -> Tensor:
        return self.encoder.encode(*inputs)
