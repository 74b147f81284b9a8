"""From a corpus to a packaged pipeline."""
