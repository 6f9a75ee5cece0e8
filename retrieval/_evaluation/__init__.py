"""Measure pushing and search on labelled or logged cases."""
