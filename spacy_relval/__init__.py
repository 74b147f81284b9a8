"""Relation extraction for spaCy: a classifier proposes triplets and a validator checks them."""

from .errors import RelvalError
from .triplets import Triplet

__all__ = ["RelvalError", "Triplet"]
