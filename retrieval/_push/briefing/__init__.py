"""Work out a project's brief ahead of its sessions. The hook only reads the result."""
