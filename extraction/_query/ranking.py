"""Rank the history's messages and tool calls for a query: those with its phrase, then by its words."""

import sqlite3
from collections import defaultdict
from typing import NamedTuple

from recall.core._query import Fit, Query
from recall.extraction._query import scoring
from recall.extraction._query.messages import Selection, numbered
from recall.extraction._store.index_db import NOT_MESSAGE, PART_SHIFT

_DEPTH = 200  # how many results are ranked at first
_DEEPER = 10  # each further round ranks this many times as many
_POOL = 3  # texts scored by their own words, for each result
# An answer seldom repeats its question's words, so a message also earns a share of its neighbours' scores,
# by their distance, and of its session's best.
_NEIGHBOURS = {-2: 0.2, -1: 0.5, 1: 0.2, 2: 0.1}
_SESSION_SHARE = 0.5
_TOOL_SHARE = 0.7
_PAIR_SHARE = 0.3
# People remember their own words best, and agents repeat them.
_PHRASE_SHARES = {"prompt": 1.0, "reply": 0.6}
_OTHER_PHRASE_SHARE = 0.4


class Match(NamedTuple):
    row: sqlite3.Row
    score: float
    fit: Fit = Fit.FEW  # told apart only from PHRASE upwards


def ranked(
    database: sqlite3.Connection, query: Query, selection: Selection, needed: int
) -> tuple[list[Match], bool]:
    """Return at least `needed` matches if there are so many, best first, and whether they are all.

    A deeper round only adds to the end, so the order is the same however many are needed.
    """
    found: dict[int, Match] = {}
    depth = _DEPTH
    while True:
        matches, is_all = _round(database, query, selection, depth)
        for match in matches:
            found.setdefault(match.row["number"], match)
        if is_all or len(found) >= needed:
            return list(found.values()), is_all
        depth *= _DEEPER


def has_phrase(database: sqlite3.Connection, query: Query, selection: Selection) -> bool:
    rows = _with_phrase(database, query, selection, _DEPTH)
    return bool(numbered(database, list(rows), selection))


def substance(text: str) -> float:
    """Return a weight for the text's length. A short one matches easily, and seldom holds an answer."""
    return float(min(len(text) / 400, 1) ** 0.3)


def _round(
    database: sqlite3.Connection, query: Query, selection: Selection, depth: int
) -> tuple[list[Match], bool]:
    in_a_row = _with_phrase(database, query, selection, depth)
    if len(in_a_row) == depth:
        return _phrases(database, query, selection, in_a_row, 0), False
    own = scoring.by_words(database, query, selection, _POOL * depth)
    # Part of a phrase counts too, since people misremember a word.
    if len(query.terms) > 2 and query.any_pair:
        for number, score in scoring.best(
            database, query.any_pair, selection, len(own), among=list(own)
        ).items():
            own[number] += _PAIR_SHARE * score
    scores = _spread(own)
    # With quotes, a neighbour that lacks the phrase is no result.
    others = (scores.keys() & own.keys() if query.required else scores.keys()) - in_a_row.keys()
    best = sorted(others, key=lambda number: (-scores[number], number))[:depth]
    rows = numbered(database, best, selection)
    loose = _in_order([Match(row, scores[row["number"]] * substance(row["text"])) for row in rows])
    top = loose[0].score if loose else 0
    phrases = _phrases(database, query, selection, in_a_row, top)
    if not phrases:
        # What is only next to a match is never the first result.
        first = next((match for match in loose if match.row["number"] in own), None)
        loose = [first._replace(score=top), *(m for m in loose if m is not first)] if first else []
    return [*phrases, *loose], len(own) < _POOL * depth and len(others) <= depth


def _with_phrase(
    database: sqlite3.Connection, query: Query, selection: Selection, most: int
) -> dict[int, float]:
    """Return the best texts with the phrase. Messages go first, since tools repeat a phrase most."""
    # A phrase's filler is slow to look up, and most long queries are ruled out without it.
    if not query.phrase or (query.near_phrase and not scoring.count(database, query.near_phrase, 1)):
        return {}
    return scoring.best(database, query.phrase, selection, most, order=f"rowid & {NOT_MESSAGE}, score DESC")


def _phrases(
    database: sqlite3.Connection, query: Query, selection: Selection, scores: dict[int, float], floor: float
) -> list[Match]:
    """Return matches whose scores are above `floor`, and higher for each closer fit."""
    step = max(scores.values(), default=0)
    matches = []
    for row in numbered(database, list(scores), selection):
        fit = query.fit_of_phrase(row["text"])
        share = _PHRASE_SHARES.get(row["kind"], _OTHER_PHRASE_SHARE) * scores[row["number"]] / step
        matches.append(Match(row, floor + 1 + fit - Fit.PHRASE + share, fit))
    return _in_order(matches)


def _in_order(matches: list[Match]) -> list[Match]:
    """Sort by score. Age only breaks ties."""
    return sorted(matches, key=lambda match: (-round(match.score, 4), -match.row["time"], match.row["key"]))


def _spread(own: dict[int, float]) -> dict[int, float]:
    scores: dict[int, float] = defaultdict(float)
    best_of_session: dict[int, float] = defaultdict(float)
    for number, score in own.items():
        best_of_session[number >> PART_SHIFT] = max(best_of_session[number >> PART_SHIFT], score)
        scores[number] += score * (_TOOL_SHARE if number & NOT_MESSAGE else 1)
        for distance, share in () if number & NOT_MESSAGE else _NEIGHBOURS.items():
            scores[number - distance] += score * share
    return {
        number: score + _SESSION_SHARE * best_of_session[number >> PART_SHIFT]
        for number, score in scores.items()
    }
