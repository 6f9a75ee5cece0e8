"""Open the history: for reading, or under its lock for writing."""

import contextlib
import os
import sqlite3
from collections.abc import Callable, Iterator

from recall.core import _files
from recall.core._errors import StorageFailed
from recall.core._paths import Home
from recall.extraction import _database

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
        if not _database.is_damage(error):
            raise StorageFailed(
                f"{home.history_index}: {error}. Check the free space, then try again."
            ) from None
        _database.discard(home)
        raise StorageFailed("The history's index was damaged. Run the command again to rebuild it.") from None


@contextlib.contextmanager
def writing(home: Home, *, afresh: bool = False) -> Iterator[sqlite3.Connection]:
    with _files.Lock(lock_path(home), _PATIENCE):
        if afresh:
            _database.discard(home)
        with _translating(home, _database.for_writing(home)) as database:
            yield database
            database.commit()


def enforce_policy(home: Home, progress: Progress | None = None) -> int:
    """Read no transcript, but bring the index level with the archive. Returns how many files were purged."""
    from recall.extraction._indexer import Run

    with writing(home) as database:
        run = Run(home, database, progress)
        run.follow_archive()
    return run.removed


@contextlib.contextmanager
def reading(home: Home, progress: Progress | None = None) -> Iterator[sqlite3.Connection | None]:
    """None when there is no history. A missing or damaged index is first rebuilt from the archive."""
    database = _database.connect(home)
    is_behind = os.path.isdir(os.path.join(home.history, "archive")) and not (
        database and _database.fact(database, "whole")
    )
    if is_behind and not _files.is_locked(lock_path(home)):
        if database:
            database.close()
        enforce_policy(home, progress)
        database = _database.connect(home)
    if database is None:
        yield None
        return
    with _translating(home, database):
        yield database
