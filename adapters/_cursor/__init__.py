"""The adapter for Cursor."""
