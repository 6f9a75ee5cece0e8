"""Filling the history, asking it, and learning from it."""
