"""What every agent's package implements, and the helpers that they share."""
