"""Put one entry into a file of someone else's, and take it out again, leaving every other byte alone."""
