"""Labels, their templates and their spellings."""
