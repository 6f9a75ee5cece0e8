"""Score the history's texts by their own words, and leave out the unlikely ones where very many match.

Scoring a text costs twenty times as much as finding it, and FTS5 scores every text that it finds.
"""

import itertools
import json
import sqlite3

from recall.core import _fulltext
from recall.core._query import Query
from recall.extraction._query.messages import Selection
from recall.extraction._store.index_db import PART_SHIFT

_MOST_SCORED = 2000  # words that are in no more texts than this, together, are rare
_PLENTY = 10_000  # the most texts to score if no word is rare
_MOST_LEADING = 3  # common words that may stand in for rare ones
_PAGE = 20  # results that a person reads
_NO_LIMIT = 1 << 62


def by_words(database: sqlite3.Connection, query: Query, selection: Selection, most: int) -> dict[int, float]:
    """Return the scores of the best texts for a query's words, by their numbers."""
    if query.required or not query.terms:
        return best(database, query.any_word, selection, most)
    words = (_fulltext.any_of([term]) for term in query.terms)
    counts = {word: count(database, word, _PLENTY) for word in words}
    return _by_counts(database, sorted(counts.items(), key=lambda pair: pair[1]), selection, most)


def _by_counts(
    database: sqlite3.Connection, counted: list[tuple[str, int]], selection: Selection, most: int
) -> dict[int, float]:
    if counted[0][1] > _MOST_SCORED:
        found = _by_common_words(database, [word for word, _ in counted], selection, most)
        if len(found) == most:
            return found
    return _by_rarity(database, counted, selection, most)


def _by_common_words(
    database: sqlite3.Connection, words: list[str], selection: Selection, most: int
) -> dict[int, float]:
    """Return the best texts among those with several of the words, or nothing if there is no need to choose.

    One more word is required, the rarest first, until few enough texts are left.
    """
    plenty = max(_PLENTY, 10 * most)
    if count(database, " OR ".join(words), 3 * plenty, selection) < 3 * plenty:
        return {}
    chosen, required = "", 0
    for tried in range(1, len(words)) or [0]:
        expression = " AND ".join([*words[:tried], f"({' OR '.join(words[tried:])})"])
        if (left := count(database, expression, plenty, selection)) >= most:
            chosen, required = expression, tried
        if left < plenty:
            break
    else:
        # So many have every word that they are all near ties, which age may break.
        return best(database, chosen, selection, most, latest=plenty / count(database, chosen, _NO_LIMIT))
    found = best(database, chosen, selection, most) if chosen else {}
    if found and count(database, " AND ".join(words), _PAGE, selection) < _PAGE:
        # Then a text that lacks only one required word may be among the very best.
        for lacking in range(required):
            found = (
                best(database, " AND ".join(words[:lacking] + words[lacking + 1 :]), selection, most) | found
            )
    return _top(found, most)


def _top(scores: dict[int, float], most: int) -> dict[int, float]:
    return dict(sorted(scores.items(), key=lambda pair: (-pair[1], -pair[0]))[:most])


def _by_rarity(
    database: sqlite3.Connection,
    counted: list[tuple[str, int]],
    selection: Selection,
    most: int,
    *,
    is_full: bool = False,
) -> dict[int, float]:
    """Return the best texts for some words, which come with their counts and the rarest first.

    Where they are too many, a text with only the commoner words is scored only if the list is not full.
    No expression has a word twice, which would count it twice.
    """
    words, counts = zip(*counted, strict=True)
    rare = sum(total <= _MOST_SCORED for total in itertools.accumulate(counts))
    if len(words) == 1 and not rare and is_full:
        return {}
    if len(words) == 1 or rare == len(words):
        return best(database, " OR ".join(words), selection, most)
    cut = max(rare, 1 if is_full else min((len(words) + 1) // 2, rare + _MOST_LEADING))
    both = f"({' OR '.join(words[:cut])}) AND ({' OR '.join(words[cut:])})"
    found = best(database, both, selection, most)
    is_full = is_full or len(found) == most
    found = _by_rarity(database, counted[:cut], selection, most, is_full=is_full) | found
    if not is_full and len(found) < most:
        found = _by_counts(database, counted[cut:], selection, most) | found
    return _top(found, most)


def count(
    database: sqlite3.Connection, expression: str, most: int, selection: Selection | None = None
) -> int:
    """Count the texts that match, up to `most`. Of a selection, only the choice of sessions is applied."""
    values, in_parts = (selection.values, _in_parts(selection)) if selection else ({}, "")
    query = f"SELECT count(*) FROM (SELECT 1 FROM words WHERE words MATCH :query {in_parts} LIMIT :most)"
    return int(
        database.execute(query, values | {"query": expression, "most": min(most, _NO_LIMIT)}).fetchone()[0]
    )


def best(
    database: sqlite3.Connection,
    expression: str,
    selection: Selection,
    most: int,
    *,
    among: list[int] | None = None,
    order: str = "score DESC",
    latest: float = 1,
) -> dict[int, float]:
    """Return the scores of the best texts that match, by their numbers.

    `among` are admitted already. `latest` limits the sessions to the newest, as a share of the whole history.
    """
    # The plus keeps SQLite from running the whole expression again for each row.
    listed = "AND +rowid IN (SELECT value FROM json_each(:among))"
    in_items = f"AND EXISTS (SELECT 1 FROM items WHERE number = words.rowid AND {selection.items})"
    admitted = f"{_in_parts(selection, latest)} {in_items if selection.narrows_items else ''}"
    rows = database.execute(
        "SELECT rowid, -bm25(words) AS score FROM words WHERE words MATCH :query "
        f"{admitted if among is None else listed} ORDER BY {order}, rowid DESC LIMIT :most",
        selection.values | {"query": expression, "among": json.dumps(among), "most": min(most, _NO_LIMIT)},
    )
    return dict(rows.fetchall())


def _in_parts(selection: Selection, latest: float = 1) -> str:
    """Return the condition on a text's session, if there is one."""
    parts = f"SELECT part FROM parts WHERE {selection.parts}"
    if latest < 1:
        parts += f" ORDER BY ended DESC, name LIMIT (SELECT 1 + CAST(count(*) * {latest} AS INT) FROM parts)"
    return f"AND rowid >> {PART_SHIFT} IN ({parts})" if selection.narrows_parts or latest < 1 else ""
