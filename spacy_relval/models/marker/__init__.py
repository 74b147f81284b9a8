"""A transformer that reads pairs of mentions between markers."""
