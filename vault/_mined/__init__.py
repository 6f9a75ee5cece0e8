"""A project's own docs, made searchable."""
