"""The adapter for Goose."""
