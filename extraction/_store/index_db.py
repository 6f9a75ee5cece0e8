"""The history's index, in SQLite. A cache: all of it is made again from the archive.

The hook reads it too, so this module keeps to the standard library.
"""

import sqlite3

from recall.core import _fulltext
from recall.core._lean.paths import Home
from recall.core._sqlite_cache import Cache
from recall.extraction._store import fixed_errors

# Raise it whenever the tables, or what the loader puts in them, change; a test notices when their code does.
# It is raised by hand because a rebuild can take minutes, and drops embeddings that the user paid for.
_VERSION = 6
# An item's number is its part's, then one bit that is set for all but messages, then a count. So a
# search hit tells its session, and its neighbours in the conversation, without a look-up.
PART_SHIFT = 24
NOT_MESSAGE = 1 << 23
# An item's kind is its record's. What was found inside a call goes by its form, so it counts as no prompt.
KINDS_OF = {
    "prompt": ("prompt", "answer", "refusal"),
    "reply": ("reply", "plan", "compaction"),
    "tool": ("tool",),
}
# For a row that is shown: the key of KINDS_OF that it comes under, and a label if it is no plain message.
KIND_AND_FORM = (
    f"CASE WHEN kind IN {KINDS_OF['prompt']} THEN 'prompt' WHEN kind IN {KINDS_OF['reply']} THEN 'reply' "
    "ELSE kind END AS kind, CASE WHEN kind IN ('answer', 'refusal', 'plan') THEN kind "
    "WHEN kind = 'compaction' THEN 'summary' ELSE '' END AS form"
)

_SCHEMA = f"""
CREATE TABLE parts (
    part INTEGER PRIMARY KEY AUTOINCREMENT, name TEXT UNIQUE, stamp TEXT, agent TEXT, session TEXT,
    subagent TEXT, project TEXT, root TEXT, folder TEXT, title TEXT, forked_from TEXT, source TEXT,
    started REAL, ended REAL, rank TEXT, copy_of INTEGER);
CREATE TABLE items (
    number INTEGER PRIMARY KEY, key INTEGER, is_copy INTEGER, turn INTEGER, kind TEXT, time REAL, gap REAL,
    model TEXT, input INTEGER, output INTEGER, cache_read INTEGER, cache_write INTEGER, hour_write INTEGER,
    is_sum INTEGER, outcome TEXT);
CREATE INDEX items_by_key ON items (key);
CREATE TABLE texts (number INTEGER PRIMARY KEY, id TEXT, text TEXT, command_size INTEGER);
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
"""
JOIN_PARTS = f"JOIN parts ON part = number >> {PART_SHIFT}"
# Each part's items in turn, which is far quicker than looking up each item's part.
PARTS_AND_ITEMS = (
    f"parts CROSS JOIN items ON number BETWEEN part << {PART_SHIFT} AND (part + 1 << {PART_SHIFT}) - 1"
)


def span(part: int) -> tuple[int, int]:
    return part << PART_SHIFT, ((part + 1) << PART_SHIFT) - 1


def cache(home: Home) -> Cache:
    return Cache(
        home.history_index,
        "The history's index",
        _SCHEMA,
        _VERSION,
        companions=(fixed_errors.path(home),),
        page_size=16384,  # a commit writes a page at a time, and takes half as long with large ones
    )


def connect(home: Home, timeout: float = 30) -> sqlite3.Connection | None:
    """Open the index. None when there is none of this version. Readers never wait for the writer."""
    if database := cache(home).open(timeout):
        database.row_factory = sqlite3.Row
    return database


def fact(database: sqlite3.Connection, name: str) -> object:
    row = database.execute("SELECT value FROM facts WHERE name = ?", [name]).fetchone()
    return row and row[0]


def set_fact(database: sqlite3.Connection, name: str, value: str | float | None) -> None:
    database.execute("REPLACE INTO facts VALUES (?, ?)", [name, value])
