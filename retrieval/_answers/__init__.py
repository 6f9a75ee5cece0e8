"""Answers to one question each: check, blame, match, an entity's profile."""
