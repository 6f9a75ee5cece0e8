"""Keeping recall in order: settings, indexes, lint, sync, backups and repair."""
