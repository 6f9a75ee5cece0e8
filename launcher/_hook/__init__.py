"""The process that an agent runs for each event."""
