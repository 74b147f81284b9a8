"""The layers of the `ner` that the project trains."""
