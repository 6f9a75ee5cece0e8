"""Search by meaning: the `embed` extra. Nothing outside this package imports its libraries."""
