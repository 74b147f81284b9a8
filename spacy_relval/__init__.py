"""Relation extraction for spaCy: a classifier proposes triplets and a validator checks them."""

from .doc.extensions import register_extensions
from .doc.triplets import Triplet
from .errors import RelvalError
from .export.page import render
from .inference.validation import validate
from .pipeline.pipes import calibrate

register_extensions()

__all__ = ["RelvalError", "Triplet", "calibrate", "render", "validate"]
