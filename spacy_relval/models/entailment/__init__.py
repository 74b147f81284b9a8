"""Pretrained entailment models, for the zero-shot validator."""
