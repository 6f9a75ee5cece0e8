"""Remove every trace of a session, for good."""

import sqlite3

from recall.core import _log
from recall.core._paths import Home
from recall.extraction import _copies, _policy
from recall.extraction._database import PARTS_AND_ITEMS
from recall.extraction._indexer import Run
from recall.extraction._profiles import skill

_OWN = "agent = :agent AND session = :session"


def forget(home: Home, database: sqlite3.Connection, agent: str, session: str) -> list[str]:
    """Its forks and copies stay, without what they took from it. Returns the sessions that it took from."""
    about = {"agent": agent, "session": session}
    own = database.execute(
        f"SELECT key FROM {PARTS_AND_ITEMS} WHERE {_OWN} AND NOT is_copy", about
    ).fetchall()
    parts = [row[0] for row in database.execute(f"SELECT part FROM parts WHERE {_OWN}", about)]
    keys = {row[0] for row in own}.union(*(_copies.echoed_keys(database, part) for part in parts))
    origins = f"SELECT session FROM parts WHERE part IN (SELECT copy_of FROM parts WHERE {_OWN})"
    shared = sorted({row[0] for row in database.execute(origins, about)} - {session})
    _log.purge(home, lambda entry: entry.get("session", "").partition("/")[0] == session)
    # Once this is written any run removes the session, so a kill from here on changes nothing.
    _policy.mark_forgotten(home, agent, session, sorted(f"{key:015x}" for key in keys))
    skill.drop(home)
    Run(home, database).follow_archive()
    return shared
