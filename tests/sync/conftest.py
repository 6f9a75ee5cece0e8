from tests.sync.drive_setup import drive

__all__ = ["drive"]
