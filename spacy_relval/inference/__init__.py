"""A pipeline at work on rows: `extract` and `validate`."""
