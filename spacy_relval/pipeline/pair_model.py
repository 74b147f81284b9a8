"""A component's Thinc model at work: its scores as probabilities, its loss, and its files."""

import warnings
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import torch
from thinc.api import Model, set_dropout_rate
from torch import Tensor

from ..errors import RelvalError
from ..models.marker.model import describe, marker_of
from ..models.pairs import Pair
from .inventory import Inventory

THINC_FILE = "model.thinc"


class PairScores(NamedTuple):
    """One row a pair."""

    groups: np.ndarray
    """For each group of options that exclude each other, their probabilities and then that of
    "no relation"."""
    hypotheses: np.ndarray
    """Log-odds."""
    is_read: np.ndarray

    @property
    def options(self) -> np.ndarray:
        return self.groups[:, :, :-1].reshape(len(self.groups), -1)


@dataclass
class PairModel:
    model: Model
    inventory: Inventory
    name: str
    """The component's."""

    def __post_init__(self) -> None:
        for node in self.model.walk():
            if "types" in node.attrs:
                node.attrs["types"] = self.inventory.types

    @property
    def scores_labels(self) -> bool:
        return self.model.attrs.get("scores_labels", True)

    @property
    def reads_hypotheses(self) -> bool:
        return self.model.attrs.get("reads_hypotheses", False)

    def initialize(self, sample: Sequence[Pair]) -> None:
        self.model.initialize(
            sample or None, self.model.ops.alloc2f(len(sample), self.inventory.size)
        )

    def extend(self, start: Model) -> None:
        """Take over the weights of a model that has fewer labels or mention types."""
        own, other = marker_of(self.model), marker_of(start)
        if own is None or other is None:
            raise RelvalError(f"{self.name} can take on new labels only with the default model")
        own.extend(other, len(self.inventory.labels), len(self.inventory.types))
        describe(self.model)

    def predict(self, pairs: Sequence[Pair]) -> PairScores:
        return self.scores(pairs, self.model.ops.to_numpy(self.model.predict(pairs)))

    def scores(self, pairs: Sequence[Pair], logits: np.ndarray) -> PairScores:
        is_read, size = ~np.isnan(logits[:, 0]), self.inventory.size
        if not is_read.all():
            warnings.warn(
                f"{self.name} can't read {(~is_read).sum()} pairs: with the text between them "
                "they are longer than the encoder's input",
                stacklevel=2,
            )
        logits, allowed = np.nan_to_num(logits), np.array([pair.allowed for pair in pairs])
        groups = self._log_probabilities(torch.from_numpy(logits[:, :size]).double(), allowed)
        return PairScores(groups.exp().numpy(), logits[:, size:], is_read)

    def learn(
        self,
        pairs: Sequence[Pair],
        gold: Sequence[np.ndarray],
        dropout: float,
        truths: Sequence[Sequence[bool]] = (),
    ) -> tuple[float, PairScores]:
        """Add the gradients of the mean loss a pair, and return that loss. `gold` has the options
        that hold, and `truths` whether each hypothesis does."""
        allowed = np.array([pair.allowed for pair in pairs])
        holds = np.array(gold) & allowed
        stated = np.full((len(pairs), max(map(len, truths), default=0)), np.nan, np.float32)
        for row, values in zip(stated, truths, strict=False):
            row[: len(values)] = values
        set_dropout_rate(self.model, dropout)
        total, ops = 0.0, self.model.ops
        logits = np.full((len(pairs), allowed.shape[1] + stated.shape[1]), np.nan, np.float32)
        for rows, output, backprop in self.model.attrs.get("begin_updates", _at_once)(
            self.model, pairs
        ):
            logits[rows] = ops.to_numpy(output)
            scores = torch.tensor(logits[rows], requires_grad=True)
            loss = self._loss(scores, allowed[rows], holds[rows], stated[rows]) / len(pairs)
            gradient: Any = torch.autograd.grad(loss, scores)[0].numpy()
            backprop(ops.asarray(gradient))
            total += loss.item()
        return total, self.scores(pairs, logits)

    def to_files(self) -> dict[str, bytes]:
        marker = marker_of(self.model)
        return marker.to_files() if marker else {THINC_FILE: self.model.to_bytes()}

    def from_files(self, files: Mapping[str, bytes]) -> None:
        marker = marker_of(self.model)
        if (THINC_FILE in files) == bool(marker):
            raise RelvalError(f"The config gives {self.name} another model than it was saved with")
        if marker:
            marker.from_files(files)
            describe(self.model)
        else:
            self.model.from_bytes(files[THINC_FILE])
        if self.model.maybe_get_dim("nO") not in (None, self.inventory.size):
            raise RelvalError(f"The saved weights are not for the labels of {self.name}")

    def _log_probabilities(self, logits: Tensor, allowed: np.ndarray) -> Tensor:
        """A softmax over each group and "no relation", which has logit 0 and comes last."""
        masked = logits.masked_fill(torch.from_numpy(~allowed), -1e4)
        grouped = masked.reshape(len(logits), self.inventory.groups, -1)
        return torch.nn.functional.pad(grouped, (0, 1)).log_softmax(-1)

    def _loss(
        self, scores: Tensor, allowed: np.ndarray, holds: np.ndarray, stated: np.ndarray
    ) -> Tensor:
        """Summed over the pairs. A pair's hypotheses together weigh as much as its labels."""
        loss, size = scores.new_zeros(()), self.inventory.size
        if self.scores_labels:
            gold = torch.from_numpy(holds).view(len(scores), self.inventory.groups, -1)
            right = torch.cat([gold, ~gold.any(-1, keepdim=True)], -1)
            each = self._log_probabilities(scores[:, :size], allowed)
            loss = loss - each.masked_fill(~right, -torch.inf).logsumexp(-1).sum()
        if (asked := ~np.isnan(stated)).any():
            logits = scores[:, size:][torch.from_numpy(asked)]
            truth = torch.from_numpy(stated[asked])
            mean = torch.nn.functional.binary_cross_entropy_with_logits(logits, truth)
            loss = loss + mean * len(scores)
        return loss


def _at_once(model: Model, pairs: Sequence[Pair]) -> list[tuple[Any, ...]]:
    return [(np.arange(len(pairs)), *model.begin_update(pairs))]
