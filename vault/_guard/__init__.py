"""Armed guards, and the commands and paths that they are tried on."""
