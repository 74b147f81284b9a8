"""Relation extraction for spaCy: a classifier proposes triplets and a validator checks them."""

from .errors import RelvalError
from .export.page import render
from .pipeline.gold_run import calibrate
from .triplets import Triplet
from .workflow.validate import validate

__all__ = ["RelvalError", "Triplet", "calibrate", "render", "validate"]
