"""Symptoms that would have caught what the user typed, and the replay that each must pass."""
