"""The network of Matching the Blanks (Baldini Soares et al., 2019), and its marker vectors."""

import random
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import safetensors.torch
import torch
from torch import Tensor, nn

from ...errors import RelvalError, check_format
from ..hf.pretrained import loading, wordpieces_for
from .encoder import MarkedEncoder
from .network import pair_vectors
from .windows import Slot, Window

MARKERS_FILE = "relval_markers.safetensors"
FORMAT = 1
MASKED_SHARE = 0.15
_BLANK = 1
"""[BLANK] is the mask token plus the vector of this type, so that the vocabulary needn't grow."""


def save_markers(encoder: MarkedEncoder, folder: Path) -> None:
    roles = {"roles": encoder.roles.weight.detach().cpu()}
    safetensors.torch.save_file(roles, folder / MARKERS_FILE, {"relval_format": str(FORMAT)})


def load_markers(encoder: MarkedEncoder, name: str) -> bool:
    """Take the marker vectors that an encoder was pretrained with. Returns whether it has any."""
    if not (path := Path(name, MARKERS_FILE)).is_file():
        return False
    with loading(name), safetensors.safe_open(path, "pt") as file:
        check_format(str(path), int((file.metadata() or {}).get("relval_format", 0)), FORMAT)
        encoder.roles.weight.data.copy_(file.get_tensor("roles"))
    return True


class BlanksNetwork(nn.Module):
    def __init__(self, transformer: Any, tokenizer: Any) -> None:
        super().__init__()
        if tokenizer.mask_token_id is None:
            raise RelvalError(f"{tokenizer.name_or_path!r} has no mask token to pretrain with")
        self.mask, self.special = tokenizer.mask_token_id, set(tokenizer.all_special_ids)
        self.encoder = MarkedEncoder(transformer, wordpieces_for(transformer, tokenizer), _BLANK)
        words = transformer.get_input_embeddings().requires_grad_(False).weight
        width = transformer.config.hidden_size
        self.word_head = nn.Sequential(
            nn.Linear(width, words.shape[1]), nn.GELU(), nn.LayerNorm(words.shape[1])
        )
        self.word_bias = nn.Parameter(torch.zeros(len(words)))
        # The inner product of two unit vectors can't leave -1 to 1, so its scale is learned.
        self.log_scale = nn.Parameter(torch.tensor(2.3))
        self.offset = nn.Parameter(torch.tensor(0.6))

    def forward(
        self,
        windows: Sequence[Window],
        pairs: Sequence[tuple[str, str]],
        blank: float,
        rng: random.Random,
    ) -> tuple[Tensor, Tensor]:
        """The losses of matching and of masked words. `pairs` names each window's head and tail."""
        windows = [self._blanked(window, blank, rng) for window in windows]
        masked = [(i, *each) for i, w in enumerate(windows) for each in self._mask_words(w, rng)]
        states = self.encoder(windows)
        vectors = pair_vectors(states, windows)
        logits = (vectors @ vectors.T - self.offset) * self.log_scale.exp()
        shared = logits.new_tensor([[(a == c) + (b == d) for c, d in pairs] for a, b in pairs])
        losses = nn.functional.binary_cross_entropy_with_logits(
            logits, (shared == 2).float(), reduction="none"
        )
        distinct = torch.ones_like(shared).triu(1).bool()
        # Matches weigh as much as all others, and the few that share one mention as the rest.
        kinds = [(losses[distinct & (shared == n)], w) for n, w in ((2, 0.5), (1, 0.25), (0, 0.25))]
        matching = torch.stack([w * part.mean() for part, w in kinds if len(part)]).sum()
        if not masked:
            return matching, matching.new_zeros(())
        rows, places, right = map(list, zip(*masked, strict=True))
        table = self.encoder.transformer.get_input_embeddings().weight
        guesses = self.word_head(states[rows, places]) @ table.T + self.word_bias
        targets = torch.tensor(right, device=guesses.device)
        return matching, nn.functional.cross_entropy(guesses, targets)

    def _blanked(self, window: Window, probability: float, rng: random.Random) -> Window:
        """A copy in which each mention has, with this probability, become [BLANK]."""
        ids, roles, types = list(window.ids), list(window.roles), list(window.types)
        slot, segments = window.slots[0], list(window.segments)
        for opening, closing in sorted([slot[2:4], slot[4:6]], reverse=True):
            if rng.random() < probability:
                inside = slice(opening + 1, closing)
                ids[inside], roles[inside], types[inside] = [self.mask], [0], [_BLANK]
                segments[inside] = [segments[opening]]
        markers = [roles.index(window.roles[place]) for place in slot[2:]]
        return Window(ids, roles, types, [Slot(slot.row, slot.sides, *markers)], [], segments)

    def _mask_words(self, window: Window, rng: random.Random) -> list[tuple[int, int]]:
        """Corrupt a window's words as BERT does. Returns their places and what stood there."""
        masked = []
        for place, (piece, role) in enumerate(zip(window.ids, window.roles, strict=True)):
            if not role and piece not in self.special and rng.random() < MASKED_SHARE:
                masked.append((place, piece))
                others = [self.mask, rng.randrange(len(self.word_bias)), piece]
                window.ids[place] = rng.choices(others, (8, 1, 1))[0]
        return masked
