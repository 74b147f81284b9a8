"""Text without annotations."""
