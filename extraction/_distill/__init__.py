"""Turn sessions into pages with a model's help, and only when asked."""
