"""File locks, through filelock.

Importing filelock takes about 45 ms, so whatever a prompt, a search or an agent's start waits for takes
`fileio.Lock` instead. Both use `flock`, and exclude each other on the same file.
"""

import contextlib
import os
from collections.abc import Iterator

from recall.core._lean import fileio


@contextlib.contextmanager
def locked(path: str, timeout: float = 10.0) -> Iterator[None]:
    """Hold an exclusive lock on a private file. Raises StorageFailed after `timeout` seconds."""
    import filelock

    fileio.make_private_folder(os.path.dirname(path))  # filelock would leave the mode to the umask
    # Were the file unlinked, one process could lock the old file while another locks a new one.
    lock = filelock.FileLock(path, timeout, mode=0o600, poll_interval=0.005, preserve_lock_file=True)
    try:
        held = lock.acquire()
    except filelock.Timeout:
        raise fileio.held_by_another(path) from None
    with held:
        yield
