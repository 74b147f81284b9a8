"""Scores, reports and inspection."""
