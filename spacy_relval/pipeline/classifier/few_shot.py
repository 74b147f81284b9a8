"""Labelling a pair by its highest inner product with a handful of examples."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import safetensors.numpy

from ...errors import RelvalError
from ...models.pairs import Pair
from ..inventory import NO_RELATION, Inventory

FILE = "examples.safetensors"
SHARPNESS = 20.0
"""Turns a lead in inner product into log-odds. It orders scores, and doesn't calibrate them."""


@dataclass
class Examples:
    vectors: np.ndarray
    labels: np.ndarray
    """Each vector's number in the inventory's labels, or NO_RELATION."""

    @classmethod
    def from_pairs(
        cls,
        pairs: Sequence[Pair],
        gold: Sequence[np.ndarray],
        vectors: np.ndarray,
        inventory: Inventory,
    ) -> Examples:
        """`vectors` has each pair both ways round. A direction without a label is an example of
        no relation, so the reverse of a triplet is one too."""
        symmetric = np.array([bool(spec.symmetric) for spec in inventory.schema])
        rows = []
        for pair, held, both in zip(pairs, gold, vectors, strict=True):
            forward, backward = held.reshape(2, -1)
            ways = zip(
                (forward, backward | (forward & symmetric)),
                pair.allowed.reshape(2, -1),
                both,
                strict=True,
            )
            for labels, judged, vector in ways:
                if judged.any() and vector.any():
                    rows += [(vector, n) for n in np.flatnonzero(labels).tolist() or [NO_RELATION]]
        examples = cls(np.array([v for v, _ in rows]), np.array([n for _, n in rows]))
        if NO_RELATION not in examples.labels:
            raise RelvalError("The examples need a pair of mentions that has no relation")
        return examples

    @cached_property
    def floor(self) -> float:
        """The inner product that a label needs. An example's nearest one with another label
        shows how near a pair comes that has none of the labels; nine in ten stay below this."""
        related = self.labels != NO_RELATION
        products = self.vectors[related] @ self.vectors[related].T
        products[self.labels[related, None] == self.labels[related]] = -1
        return float(np.quantile(products.max(1), 0.9))

    def logits(self, vectors: np.ndarray, n_labels: int) -> np.ndarray:
        """For each option, how far its nearest example leads no relation's, or the floor."""
        products = vectors @ self.vectors.T
        nearest = [
            products[..., self.labels == label].max(-1, initial=-np.inf)
            for label in (*range(n_labels), NO_RELATION)
        ]
        leads = np.stack(nearest[:-1], -1) - np.maximum(nearest[-1], self.floor)[..., None]
        return SHARPNESS * np.maximum(leads, -2).reshape(len(vectors), -1)

    def to_files(self) -> dict[str, bytes]:
        return {FILE: safetensors.numpy.save({"vectors": self.vectors, "labels": self.labels})}

    @classmethod
    def from_files(cls, files: Mapping[str, bytes]) -> Examples | None:
        return cls(**safetensors.numpy.load(files[FILE])) if FILE in files else None
