"""The error lines of the commands that failed."""

import functools
import sqlite3
from typing import NamedTuple

from recall.extraction._query.signatures import distinctive
from recall.extraction._store.index_db import PARTS_AND_ITEMS


class Failure(NamedTuple):
    time: float
    agent: str
    session: str
    project: str
    line: str


def latest(database: sqlite3.Connection, parts: list[int], most_commands: int) -> list[Failure]:
    rows = database.execute(
        f"SELECT time, agent, session, project, text FROM {PARTS_AND_ITEMS} JOIN texts USING (number) "
        f"WHERE part IN ({', '.join(map(str, parts))}) AND outcome = 'failed' AND NOT is_copy "
        "ORDER BY time DESC LIMIT ?",
        [most_commands],
    )
    lines_of = functools.cache(distinctive)
    return [
        Failure(moment, agent, session, project, line)
        for moment, agent, session, project, text in rows
        for line in lines_of(text.partition("\n")[2]).values()  # the first line is the command
    ]
