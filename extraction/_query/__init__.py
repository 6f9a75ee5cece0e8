"""Questions about the history."""
