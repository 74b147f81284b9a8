"""The validator with only a schema."""
