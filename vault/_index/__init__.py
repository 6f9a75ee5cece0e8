"""The caches of a vault: the catalog, and the compiled vault that the hook reads."""
