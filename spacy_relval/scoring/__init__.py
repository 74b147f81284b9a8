"""Scores for predicted and validated triplets."""
