"""The life cycle of every SQLite cache: how it is opened and renewed, and what its failures mean.

Only damage, or another version, costs a cache. A full or busy disk says nothing against the data.
"""

from __future__ import annotations

import contextlib
import os
import sqlite3

from recall.core._lean import fileio
from recall.core._lean.errors import StorageFailed
from recall.core._system import posix

TYPE_CHECKING = False  # the hook opens the history's index
if TYPE_CHECKING:
    from collections.abc import Callable, Iterator
    from typing import TypeVar

    _T = TypeVar("_T")
    Update = Callable[[sqlite3.Connection], _T]

# Damage that SQLite has no code for. Any other general error is a faulty query, and leaves the data alone.
_SIGNS_OF_DAMAGE = (
    "no such table",
    "no such column",
    "unsupported file format",
    "invalid fts5 file format",
    "vtable constructor failed",
    "Could not decode to UTF-8",
)
_ALMOST_NO_BYTES = 1 << 20


def _code(error: sqlite3.Error) -> str:
    return getattr(error, "sqlite_errorname", "SQLITE_ERROR")


def is_damage(error: sqlite3.Error) -> bool:
    if _code(error) == "SQLITE_ERROR":
        return str(error).startswith(_SIGNS_OF_DAMAGE)
    return _code(error).startswith(("SQLITE_CORRUPT", "SQLITE_NOTADB"))


class Cache:
    """One database file. Whoever opens or queries it does so inside `reporting`."""

    def __init__(
        self,
        path: str,
        name: str,
        schema: str,
        version: int,
        *,
        after_damage: str = "Run the command again to rebuild it.",
        companions: tuple[str, ...] = (),
        page_size: int = 4096,
    ) -> None:
        self.path = path
        self.name = name  # as the start of a sentence
        self.schema = schema
        self.version = version
        self.after_damage = after_damage  # the user's next step
        self.companions = companions  # files that are drawn from it, and go with it
        self.page_size = page_size  # of a new file

    def connect(self, timeout: float = 30) -> sqlite3.Connection:
        """Open the file whatever it holds, and make an empty one if there is none."""
        # Closing any descriptor of a file would release the locks of this process's other connections.
        if not os.path.exists(self.path):
            os.close(fileio.open_private(self.path, os.O_WRONLY))
        return sqlite3.connect(self.path, timeout=timeout)

    def open(self, timeout: float = 30) -> sqlite3.Connection | None:
        """Open the cache. None when it is missing, of another version, or plainly damaged."""
        if not os.path.exists(self.path):
            return None
        database = sqlite3.connect(self.path, timeout=timeout)
        try:
            if self._is_current(database):
                return database
        except sqlite3.Error as error:
            if not is_damage(error):
                database.close()
                raise
        database.close()
        return None

    def open_or_create(self, *, wal: bool = False) -> sqlite3.Connection:
        """Open the cache, or start an empty one in its place. The caller holds its lock."""
        if database := self.open():
            return database
        self.discard()
        return self._with_schema(self.connect(), "PRAGMA journal_mode = WAL;" if wal else "")

    def updated(self, update: Update[_T], *, wal: bool = False) -> tuple[sqlite3.Connection, _T]:
        """Open the cache and run `update` on it, afresh if it proves damaged. The caller holds its lock."""
        with self.reporting():
            try:
                return _run(update, self.open_or_create(wal=wal))
            except sqlite3.Error as error:
                if not is_damage(error):
                    raise
            self.discard()
            return _run(update, self.open_or_create(wal=wal))

    def updated_in_memory(self, update: Update[_T]) -> tuple[sqlite3.Connection, _T]:
        """Run `update` on a copy of the cache, or on an empty one if that fails. The file is only read."""
        from urllib.parse import quote

        address = f"file:{quote(os.fsencode(self.path))}?immutable=1"
        with contextlib.suppress(sqlite3.Error):
            with contextlib.closing(sqlite3.connect(address, uri=True)) as stored:
                stored.backup(copy := sqlite3.connect(":memory:"))
            if self._is_current(copy):
                return _run(update, copy)
        return _run(update, self._with_schema(sqlite3.connect(":memory:"), ""))

    def discard(self) -> None:
        for path in (*self.companions, *(self.path + end for end in ("", "-wal", "-shm", "-journal"))):
            fileio.remove(path)

    @contextlib.contextmanager
    def reporting(self) -> Iterator[None]:
        """Turn SQLite's errors into ones that name the next step, and drop the cache if it is damaged.

        An error does not tell which database it is from, so one that is used inside needs its own.
        """
        try:
            yield
        except sqlite3.Error as error:
            if is_damage(error):
                self.discard()
                raise StorageFailed(
                    f"{self.name} was damaged and has been dropped. {self.after_damage}"
                ) from None
            raise StorageFailed(f"{self.name}, {self.path}, cannot be used: {self._advice(error)}") from None

    def _advice(self, error: sqlite3.Error) -> str:
        code = _code(error)
        is_of_disk = code.startswith(("SQLITE_IOERR", "SQLITE_CANTOPEN", "SQLITE_READONLY"))
        if code == "SQLITE_FULL" or (is_of_disk and self._has_no_room()):
            return "the disk is full. Free some space, then try again."
        if is_of_disk:
            return f"{error}. Check the free space, your quota and the file's permissions, then try again."
        if code.startswith("SQLITE_BUSY"):
            return "another process is writing to it. Try again when that is done."
        return f"{error}. If that happens again, run `recall vault repair`."

    def _has_no_room(self) -> bool:
        """Say whether the disk is full, which SQLite calls an I/O error when it hits a side file."""
        return posix.is_disk_full(os.path.dirname(self.path), _ALMOST_NO_BYTES)

    def _is_current(self, database: sqlite3.Connection) -> bool:
        database.execute("SELECT 1 FROM sqlite_master")  # which fails if the schema is damaged
        return bool(database.execute("PRAGMA user_version").fetchone()[0] == self.version)

    def _with_schema(self, database: sqlite3.Connection, first: str) -> sqlite3.Connection:
        try:
            database.executescript(
                f"PRAGMA page_size = {self.page_size}; {first} "
                f"BEGIN; {self.schema} PRAGMA user_version = {self.version}; COMMIT;"
            )
        except BaseException:
            database.close()
            raise
        return database


def _run(update: Update[_T], database: sqlite3.Connection) -> tuple[sqlite3.Connection, _T]:
    """Run it as one transaction. The database stays open unless that fails."""
    try:
        with database:
            return database, update(database)
    except BaseException:
        database.close()
        raise
