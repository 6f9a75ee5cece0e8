"""Moving a vault between machines."""
