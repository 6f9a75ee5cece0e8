"""What models read, as data."""
