"""One reader per annotation format, to one record type; records to Docs and back."""
