"""The archive, its index, and the rules for what they may hold."""
