"""Syncing, restoring and repairing."""
