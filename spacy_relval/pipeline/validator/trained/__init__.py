"""The validator with a model that learned from gold triplets."""
