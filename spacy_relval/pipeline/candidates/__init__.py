"""Mentions, their types, and the pairs that are worth a question."""
