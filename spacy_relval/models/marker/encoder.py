"""A transformer whose input has markers, each with a learned vector for its role and type."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from ..devices import autocast
from ..hf.pretrained import input_limit, sums_up_last
from ..hf.wordpieces import Wordpieces
from .windows import SYMBOLS, Window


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
        except RuntimeError, ValueError, TypeError, IndexError, AttributeError:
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
