"""The adapter for Antigravity CLI."""
