"""Carry history between one person's machines, as one file."""
