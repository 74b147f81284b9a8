"""Matching the Blanks."""
