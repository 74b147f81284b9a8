"""What a parse says of two seed words."""
