"""Search over pages, docs and history."""
