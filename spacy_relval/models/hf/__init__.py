"""Loading and feeding Hugging Face models."""
