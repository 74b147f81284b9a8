"""The spaCy components, and the candidates they read."""
