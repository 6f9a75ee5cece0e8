"""Open the history's index under its lock, for writing."""

import contextlib
import os
import sqlite3
from collections.abc import Callable, Iterator

from recall.core._lean.errors import StorageFailed
from recall.core._lean.paths import Home
from recall.core._locks import locked
from recall.extraction._store import index_db

Progress = Callable[[int, int], None]
_PATIENCE = 6 * 3600


def lock_path(home: Home) -> str:
    return os.path.join(home.state, "history.lock")


@contextlib.contextmanager
def translating(home: Home, database: sqlite3.Connection) -> Iterator[sqlite3.Connection]:
    try:
        with contextlib.closing(database):
            yield database
    except sqlite3.Error as error:
        if not index_db.is_damage(error):
            raise StorageFailed(
                f"{home.history_index}: {error}. Check the free space, then try again."
            ) from None
        index_db.discard(home)
        raise StorageFailed("The history's index was damaged. Run the command again to rebuild it.") from None


@contextlib.contextmanager
def writing(home: Home, *, afresh: bool = False) -> Iterator[sqlite3.Connection]:
    with locked(lock_path(home), _PATIENCE):
        if afresh:
            index_db.discard(home)
        with translating(home, index_db.for_writing(home)) as database:
            yield database
            database.commit()
