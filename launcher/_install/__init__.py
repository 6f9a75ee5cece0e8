"""Put recall into an agent for good."""
