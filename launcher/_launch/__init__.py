"""What wrap and install both give an agent, and a rehearsal of its hook."""
