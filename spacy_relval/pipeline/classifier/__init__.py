"""`relation_classifier`."""
