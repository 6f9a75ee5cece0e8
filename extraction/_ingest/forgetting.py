"""Remove every trace of a session, for good."""

import sqlite3
from collections.abc import Mapping

from recall.core._lean import hook_log
from recall.core._lean.paths import Home
from recall.extraction._ingest.indexer import IndexRun
from recall.extraction._store import copies, derived_caches, index_db, retention
from recall.extraction._store.index_db import PARTS_AND_ITEMS

_OWN = "agent = :agent AND session = :session"


def forget(home: Home, database: sqlite3.Connection, agent: str, session: str) -> list[str]:
    """Remove a session for good, and return the sessions from which it had copied records.

    Its forks and copies stay, without what they took from it.
    """
    about = {"agent": agent, "session": session}
    origins = f"SELECT session FROM parts WHERE part IN (SELECT copy_of FROM parts WHERE {_OWN})"
    shared = sorted({row[0] for row in database.execute(origins, about)} - {session})
    _erase(home, database, {retention.session_hash(agent, session): _own_keys(database, about)}, {session})
    return shared


def adopt(home: Home, database: sqlite3.Connection, elsewhere: Mapping[str, set[str]]) -> int:
    """Forget what another machine has forgotten. Returns how many sessions that removes here."""
    known = retention.forgotten_sessions(home)
    marks = {
        hashed: keys.union(known.get(hashed, ()))
        for hashed, keys in elsewhere.items()
        if hashed not in known or not keys.issubset(known[hashed])
    }
    sessions = set()
    for row in database.execute("SELECT DISTINCT agent, session FROM parts").fetchall():
        if (hashed := retention.session_hash(*row)) in marks:
            marks[hashed] |= _own_keys(database, dict(row))  # it may have gone on here
            sessions.add(row["session"])
    if marks:
        # A run tells new marks by their number, which stays the same when one only gains keys.
        index_db.set_fact(database, "forgotten", None)
        database.commit()
        _erase(home, database, marks, sessions)
    return len(sessions)


def _own_keys(database: sqlite3.Connection, about: dict[str, str]) -> set[str]:
    own = database.execute(
        f"SELECT key FROM {PARTS_AND_ITEMS} WHERE {_OWN} AND NOT is_copy", about
    ).fetchall()
    parts = [row[0] for row in database.execute(f"SELECT part FROM parts WHERE {_OWN}", about)]
    keys = {row[0] for row in own}.union(*(copies.echoed_keys(database, part) for part in parts))
    return {f"{key:015x}" for key in keys}


def _erase(home: Home, database: sqlite3.Connection, marks: dict[str, set[str]], sessions: set[str]) -> None:
    hook_log.purge(home, lambda entry: entry.get("session", "").partition("/")[0] in sessions)
    # Once a mark is written any run removes its session, so a kill from here on changes nothing.
    for hashed, keys in marks.items():
        retention.mark_forgotten(home, hashed, keys)
    derived_caches.drop(home)
    IndexRun(home, database).follow_archive()
