def run() -> None:
    """To come."""
