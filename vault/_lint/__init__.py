"""Checks of a whole vault."""
