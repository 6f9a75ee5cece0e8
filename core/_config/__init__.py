"""Settings, and which project and vault a folder has."""
