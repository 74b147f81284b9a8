"""The pairs and words that label a text."""
