"""Whether the pages help: the hook log and the history, turned to face the vault."""
