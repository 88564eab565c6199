"""Scores against traced masks and held-out labels."""
