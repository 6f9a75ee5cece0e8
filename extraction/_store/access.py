"""Open the history: for reading, or under its lock for writing."""

import contextlib
import os
import sqlite3
from collections.abc import Callable, Iterator

from recall.core._lean import fileio
from recall.core._lean.errors import StorageFailed
from recall.core._lean.paths import Home
from recall.extraction._store import index_db

Progress = Callable[[int, int], None]
_PATIENCE = 6 * 3600


def lock_path(home: Home) -> str:
    return os.path.join(home.state, "history.lock")


@contextlib.contextmanager
def _translating(home: Home, database: sqlite3.Connection) -> Iterator[sqlite3.Connection]:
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
    with fileio.Lock(lock_path(home), _PATIENCE):
        if afresh:
            index_db.discard(home)
        with _translating(home, index_db.for_writing(home)) as database:
            yield database
            database.commit()


def enforce_policy(home: Home, progress: Progress | None = None) -> int:
    """Read no transcript, but bring the index level with the archive. Returns how many files were purged."""
    from recall.extraction._ingest.indexer import Run

    with writing(home) as database:
        run = Run(home, database, progress)
        run.follow_archive()
    return run.removed


@contextlib.contextmanager
def reading(home: Home, progress: Progress | None = None) -> Iterator[sqlite3.Connection | None]:
    """None when there is no history. A missing or damaged index is first rebuilt from the archive."""
    database = index_db.connect(home)
    is_behind = os.path.isdir(os.path.join(home.history, "archive")) and not (
        database and index_db.fact(database, "whole")
    )
    if is_behind and not fileio.is_locked(lock_path(home)):
        if database:
            database.close()
        enforce_policy(home, progress)
        database = index_db.connect(home)
    if database is None:
        yield None
        return
    with _translating(home, database):
        yield database
