"""Signals: what people and agents said that is worth keeping, found by rules and no model."""
