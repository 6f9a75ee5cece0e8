"""History: the archive of every agent's sessions, its index, and what is drawn from them. All private."""
