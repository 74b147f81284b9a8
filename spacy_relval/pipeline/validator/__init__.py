"""`relation_validator`."""
