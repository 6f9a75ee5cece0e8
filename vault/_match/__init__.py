"""Which pages a prompt, an action or an error calls for."""
