"""Forks, resumes and copies repeat records. Each counts once, for the session that ranks first.

The outcome depends only on what is in the archive, never on the order in which it was loaded.
"""

import sqlite3

from recall.extraction._store.index_db import PART_SHIFT, span

_SAME_KEY = f"""
SELECT mine.number, other.part, other.rank FROM items AS mine
JOIN items AS theirs ON theirs.key = mine.key AND theirs.number NOT BETWEEN :first AND :last
JOIN parts AS other ON other.part = theirs.number >> {PART_SHIFT}
WHERE mine.number BETWEEN :first AND :last"""
_SAME_TURN = """
SELECT mine.turn, other.part, other.rank FROM echoes AS mine
CROSS JOIN echoes AS theirs ON theirs.echo = mine.echo AND theirs.part != :part
CROSS JOIN parts AS other ON other.part = theirs.part
WHERE mine.part = :part AND other.agent != (SELECT agent FROM parts WHERE part = :part)"""


def _about(part: int) -> dict[str, int]:
    return dict(zip(("part", "first", "last"), (part, *span(part)), strict=True))


def related(database: sqlite3.Connection, part: int) -> list[int]:
    query = f"SELECT part FROM ({_SAME_KEY}) UNION SELECT part FROM ({_SAME_TURN})"
    return [row[0] for row in database.execute(query, _about(part))]


def settle(database: sqlite3.Connection, parts: list[int]) -> None:
    earlier = "AND other.rank < (SELECT rank FROM parts WHERE part = :part)"
    for part in parts:
        database.execute(
            f"UPDATE items SET is_copy = number IN (SELECT number FROM ({_SAME_KEY} {earlier})) "
            f"OR turn IN (SELECT turn FROM ({_SAME_TURN} {earlier})) WHERE number BETWEEN :first AND :last",
            _about(part),
        )
        database.execute(
            f"UPDATE parts SET copy_of = (SELECT part FROM ({_SAME_KEY} {earlier} "
            f"UNION ALL {_SAME_TURN} {earlier}) "
            "ORDER BY rank LIMIT 1) WHERE part = :part",
            _about(part),
        )


def echoed_keys(database: sqlite3.Connection, part: int) -> set[int]:
    """Return the records in other agents' sessions that are copies of this part's turns."""
    query = (
        f"SELECT key FROM items JOIN ({_SAME_TURN.replace('mine.turn', 'theirs.turn')}) AS same "
        f"ON number BETWEEN same.part << {PART_SHIFT} AND (same.part + 1 << {PART_SHIFT}) - 1 "
        "AND items.turn = same.turn WHERE is_copy"
    )
    return {row[0] for row in database.execute(query, _about(part))}
