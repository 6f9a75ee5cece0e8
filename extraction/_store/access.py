"""Open the history's index under its lock, for writing."""

import contextlib
import os
import sqlite3
from collections.abc import Callable, Iterator

from recall.core._lean.paths import Home
from recall.core._locks import locked
from recall.extraction._store import index_db

Progress = Callable[[int, int], None]
_PATIENCE = 6 * 3600


def lock_path(home: Home) -> str:
    return os.path.join(home.state, "history.lock")


@contextlib.contextmanager
def writing(home: Home, *, afresh: bool = False) -> Iterator[sqlite3.Connection]:
    cache = index_db.cache(home)
    with locked(lock_path(home), _PATIENCE):
        if afresh:
            cache.discard()
        with cache.reporting(), contextlib.closing(cache.open_or_create(wal=True)) as database:
            database.row_factory = sqlite3.Row
            # What is deleted is overwritten, so that a forgotten session leaves nothing in free pages.
            database.executescript(
                "PRAGMA synchronous = NORMAL; PRAGMA secure_delete = ON; PRAGMA cache_size = -48000;"
            )
            yield database
            database.commit()
