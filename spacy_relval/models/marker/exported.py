"""The encoder of a marker model after `optimize`."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from ...batching import first_within
from ..hf.wordpieces import Wordpieces
from ..onnx.export import SAMPLE_WORDPIECES, export
from ..onnx.session import Inputs, Session
from .encoder import MarkedEncoder, encoder_inputs, summary_place
from .windows import BOTH, Slot, Window


class ExportedEncoder(nn.Module):
    """It stands in for a `MarkedEncoder`, but can't be trained, and gives zeros for the places
    that no head looks at: the last layer skips those."""

    def __init__(self, config: Any, wordpieces: Wordpieces, graph: bytes) -> None:
        super().__init__()
        self.config, self.wordpieces, self.session = config, wordpieces, Session(graph)

    @classmethod
    def of(
        cls, encoder: MarkedEncoder, first_position: int | None, sample: Sequence[Window]
    ) -> ExportedEncoder:
        def made_up(*lengths: int) -> Inputs:
            slots, claim = [Slot(0, BOTH, 1, 2, 2, 3)], [(0, 0, [7, 8])]
            windows = [
                Window(list(range(5, 5 + n)), [1] * n, [0] * n, slots, claim * (n % 3))
                for n in lengths
            ]
            return _inputs(encoder.config, windows, first_position)

        chosen = first_within(sample, len, SAMPLE_WORDPIECES)
        typical = (_inputs(encoder.config, [window], first_position) for window in chosen)
        module = _Encode(encoder.cpu())
        graph = export(module, [made_up(8, 4), made_up(5, 13, 9)], typical)
        return cls(encoder.config, encoder.wordpieces, graph)

    def forward(self, windows: Sequence[Window], first_position: int | None = None) -> Tensor:
        inputs = _inputs(self.config, windows, first_position)
        states = np.zeros((inputs["ids"].size, self.config.hidden_size), np.float32)
        states[inputs["wanted"][0]] = self.session(inputs)[0]
        return torch.from_numpy(states).view(*inputs["ids"].shape, -1)


def _inputs(config: Any, windows: Sequence[Window], first_position: int | None) -> Inputs:
    inputs = encoder_inputs(windows, first_position)
    wanted = np.zeros_like(inputs["ids"], dtype=bool)
    for row, window in enumerate(windows):
        wanted[row, summary_place(config, window)] = True
        for slot in window.slots:
            wanted[row, min(slot[2:]) : max(slot[2:])] = True
        end = len(window.ids)
        for _, _, block in window.hypotheses:
            end += len(block)
            wanted[row, end - 1] = True
    return {"wanted": np.flatnonzero(wanted)[None], **inputs}


class _Encode(nn.Module):
    def __init__(self, encoder: MarkedEncoder) -> None:
        super().__init__()
        self.encoder = encoder
        encoder.transformer.set_attn_implementation("eager")

    def forward(self, wanted: Tensor, *inputs: Tensor) -> Tensor:
        def select(states: Tensor) -> Tensor:
            return states.reshape(-1, self.encoder.config.hidden_size)[wanted]

        if self.encoder.config.model_type not in ("bert", "roberta", "xlm-roberta", "electra"):
            return select(self.encoder.encode(*inputs))
        # In these, all that follows the last attention works on each place by itself.
        after_attention = self.encoder.transformer.encoder.layer[-1].attention.output
        with after_attention.register_forward_pre_hook(lambda _, args: tuple(map(select, args))):
            return self.encoder.encode(*inputs)
