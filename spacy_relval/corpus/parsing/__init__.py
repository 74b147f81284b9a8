"""What the readers share: JSON fields, spreadsheets, offsets and grounding names."""
