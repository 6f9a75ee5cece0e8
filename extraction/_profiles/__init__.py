"""What the history shows of the person who runs the agents."""
