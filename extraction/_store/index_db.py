"""The history's index, in SQLite. A cache: all of it is made again from the archive.

The hook reads it too, so this module keeps to the standard library.
"""

import os
import sqlite3

from recall.core import _fulltext
from recall.core._lean import fileio
from recall.core._lean.paths import Home
from recall.extraction._store import fixed_errors

# Raise it whenever the tables, or what the loader puts in them, change.
_VERSION = 3
# An item's number is its part's, then one bit that is set for all but messages, then a count. So a
# search hit tells its session, and its neighbours in the conversation, without a look-up.
PART_SHIFT = 24
NOT_MESSAGE = 1 << 23

_SCHEMA = f"""
CREATE TABLE parts (
    part INTEGER PRIMARY KEY AUTOINCREMENT, name TEXT UNIQUE, stamp TEXT, agent TEXT, session TEXT,
    subagent TEXT, project TEXT, root TEXT, folder TEXT, title TEXT, forked_from TEXT, source TEXT,
    started REAL, ended REAL, rank TEXT, copy_of INTEGER);
CREATE TABLE items (
    number INTEGER PRIMARY KEY, key INTEGER, is_copy INTEGER, turn INTEGER, kind TEXT, time REAL, gap REAL,
    model TEXT, input INTEGER, output INTEGER, cache_read INTEGER, cache_write INTEGER, outcome TEXT);
CREATE INDEX items_by_key ON items (key);
CREATE TABLE texts (number INTEGER PRIMARY KEY, id TEXT, text TEXT);
CREATE VIRTUAL TABLE words USING fts5(text, content='', tokenize='{_fulltext.TOKENIZER}');
CREATE TABLE echoes (part INTEGER, turn INTEGER, echo INTEGER, PRIMARY KEY (part, turn, echo)) WITHOUT ROWID;
CREATE INDEX echoes_by_echo ON echoes (echo);
CREATE TABLE files (number INTEGER, path TEXT, action TEXT, PRIMARY KEY (number, path)) WITHOUT ROWID;
CREATE TABLE fixes (number INTEGER, signature TEXT, error TEXT, fix TEXT, PRIMARY KEY (number, signature));
CREATE INDEX fixes_by_signature ON fixes (signature);
CREATE TABLE signals (number INTEGER, id TEXT, kind TEXT, quote TEXT, subject TEXT, reach TEXT);
CREATE INDEX signals_by_number ON signals (number);
CREATE TABLE sources (
    name TEXT PRIMARY KEY, agent TEXT, stamp TEXT, modified REAL, is_barren INTEGER, skipped INTEGER);
CREATE TABLE facts (name TEXT PRIMARY KEY, value) WITHOUT ROWID;
PRAGMA user_version = {_VERSION};
"""
JOIN_PARTS = f"JOIN parts ON part = number >> {PART_SHIFT}"
# Each part's items in turn, which is far quicker than looking up each item's part.
PARTS_AND_ITEMS = (
    f"parts CROSS JOIN items ON number BETWEEN part << {PART_SHIFT} AND (part + 1 << {PART_SHIFT}) - 1"
)


def span(part: int) -> tuple[int, int]:
    return part << PART_SHIFT, ((part + 1) << PART_SHIFT) - 1


def connect(home: Home, patience: float = 30) -> sqlite3.Connection | None:
    """None when there is no index of this version. Readers never wait for the writer."""
    if not os.path.exists(home.history_index):
        return None
    database = sqlite3.connect(home.history_index, timeout=patience)
    database.row_factory = sqlite3.Row
    try:
        if database.execute("PRAGMA user_version").fetchone()[0] == _VERSION:
            database.execute("SELECT 1 FROM facts")
            return database
    except sqlite3.DatabaseError as error:
        if not is_damage(error):
            database.close()
            raise
    database.close()
    return None


def is_damage(error: sqlite3.Error) -> bool:
    return getattr(error, "sqlite_errorname", "").startswith(("SQLITE_CORRUPT", "SQLITE_NOTADB"))


def discard(home: Home) -> None:
    fixed_errors.drop(home)
    for suffix in ("", "-wal", "-shm"):
        fileio.remove(home.history_index + suffix)


def for_writing(home: Home) -> sqlite3.Connection:
    """The caller holds the history's lock."""
    if (database := connect(home)) is None:
        discard(home)
        os.close(fileio.open_private(home.history_index, os.O_WRONLY))
        database = sqlite3.connect(home.history_index, timeout=30)
        database.row_factory = sqlite3.Row
        database.executescript(f"PRAGMA journal_mode = WAL; BEGIN; {_SCHEMA} COMMIT;")
    # What is deleted is overwritten, so that a forgotten session leaves nothing in free pages.
    database.executescript(
        "PRAGMA synchronous = NORMAL; PRAGMA secure_delete = ON; PRAGMA cache_size = -48000;"
    )
    return database


def fact(database: sqlite3.Connection, name: str) -> object:
    row = database.execute("SELECT value FROM facts WHERE name = ?", [name]).fetchone()
    return row and row[0]


def set_fact(database: sqlite3.Connection, name: str, value: str | float | None) -> None:
    database.execute("REPLACE INTO facts VALUES (?, ?)", [name, value])
