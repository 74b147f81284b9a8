"""The training loop of Matching the Blanks, with checkpoints."""

import random
from collections.abc import Iterator
from dataclasses import asdict, dataclass
from pathlib import Path
from statistics import fmean
from typing import Annotated

import torch
from thinc.api import get_torch_default_device

from spacy_relval_plugin.settings import Share

from ...errors import check_fields, failing_as
from ...files import replacing
from ...models.hf import pretrained
from ...models.marker.blanks import BlanksNetwork, load_markers, save_markers
from ...models.marker.windows import Cutter
from ...models.optimizer import FusedAdamW
from ...sharding.shards import digest
from .statements import Statements

WINDOW = 32
"""The wordpieces read round a pair."""


@dataclass(frozen=True)
class BlanksSettings:
    steps: Annotated[int, 1] = 1000
    batch: Annotated[int, 4] = 32
    learn_rate: Share = 1e-4
    blank: Share = 0.7
    word_loss: Annotated[float, 0] = 1.0
    seed: int = 0

    def __post_init__(self) -> None:
        check_fields(self)


class BlanksTrainer:
    """A step's randomness comes from its number, so a resumed run ends as an unbroken one does."""

    def __init__(self, encoder: str, statements: Statements, settings: BlanksSettings) -> None:
        self.statements, self.settings, self.step = statements, settings, 0
        source = Path(encoder) if Path(encoder).is_dir() else encoder
        self.fingerprint = digest(source, statements.fingerprint, asdict(settings))
        torch.manual_seed(settings.seed)
        transformer, wordpieces = pretrained.download(encoder)
        self.tokenizer = pretrained.download_tokenizer(encoder)
        self.network = BlanksNetwork(transformer, self.tokenizer)
        load_markers(self.network.encoder, encoder)
        self.network.to(get_torch_default_device())
        limit = pretrained.input_limit(transformer.config)
        self.cutter = Cutter(wordpieces, "ordered_pair", False, WINDOW, limit)
        self.optimizer = FusedAdamW(self.network, transformer)

    def resume(self, checkpoint: Path) -> bool:
        """Whether there is a checkpoint of this text with these settings."""
        if not checkpoint.exists():
            return False
        with failing_as(f"{checkpoint} is damaged: delete it, to start afresh."):
            state = torch.load(checkpoint, map_location="cpu", weights_only=True)
        if state["fingerprint"] != self.fingerprint:
            return False
        self.network.load_state_dict(state["network"])
        self.optimizer.load_state_dict(state["optimizer"])
        self.step = state["step"]
        return True

    def train(self, checkpoint: Path, every: int) -> Iterator[tuple[float, float]]:
        """Yield at each checkpoint the mean matching and masked-word losses since the last."""
        self.network.train()
        pretrained.set_dropout(self.network, 0.1)
        losses = []
        while self.step < self.settings.steps:
            losses.append(self._learn())
            self.step += 1
            if self.step % every == 0 or self.step == self.settings.steps:
                saved = {
                    "network": self.network.state_dict(),
                    "optimizer": self.optimizer.state_dict(),
                }
                with replacing(checkpoint) as new:
                    torch.save(saved | {"step": self.step, "fingerprint": self.fingerprint}, new)
                yield fmean(pair[0] for pair in losses), fmean(pair[1] for pair in losses)
                losses = []

    def save(self, folder: Path) -> None:
        with pretrained.quiet_transformers():
            self.network.encoder.transformer.save_pretrained(folder)
            self.tokenizer.save_pretrained(folder)
        save_markers(self.network.encoder, folder)

    def _learn(self) -> tuple[float, float]:
        settings = self.settings
        rng = random.Random(f"{settings.seed} {self.step}")
        torch.manual_seed(rng.getrandbits(32))
        batch = self.statements.batch(settings.batch // 2, rng)
        windows = [unit[0] for unit in self.cutter.cut([each.passage for each in batch])]
        pairs = [batch[window.slots[0].row].pair for window in windows]
        matching, words = self.network(windows, pairs, settings.blank, rng)
        (matching + settings.word_loss * words).backward()
        done = self.step / settings.steps
        rate = settings.learn_rate * min(10 * (self.step + 1) / settings.steps, (1 - done) / 0.9, 1)
        self.optimizer.take_step(self.network, rate, clip=1.0)
        self.optimizer.zero_grad()
        return matching.item(), words.item()
