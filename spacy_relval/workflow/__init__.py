"""The steps of the spaCy project."""
