"""The adapter for Continue."""
