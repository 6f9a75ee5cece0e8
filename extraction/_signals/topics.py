"""What people's signals are about: the words that come up in the most sessions."""

import sqlite3
from collections import Counter, defaultdict
from typing import TypedDict

from recall.core._fulltext import query_terms
from recall.extraction._query.filters import Filter
from recall.extraction._query.session_list import origin_finder
from recall.extraction._signals import query
from recall.extraction._signals.query import Found
from recall.extraction._signals.sameness import gist
from recall.extraction._store.signal_kinds import CORRECTIONS, EVENT

_KINDS = (*CORRECTIONS, "ban", "decision", "standing-decision", "goal", "failed-attempt")
# The words by which signals are found, and other talk that names no topic.
_TALK = gist(
    "add make want need let lets like try keep go instead actually still wrong forgot work thats didnt "
    "doesnt isnt im id ive youre also more some one only too than about into out up back get see same new "
    "thing change remove yes yeah okay really think prefer build fail help anything yet before after"
)


class Topic(TypedDict):
    topic: str
    sessions: int
    signals: int
    kinds: dict[str, int]
    latest: str  # a quote


def _terms(signal: Found) -> list[str]:
    # In lower case first, or a name such as SQLite would be taken apart.
    return [] if signal["reach"] == EVENT else query_terms((signal["subject"] or signal["quote"]).lower())


def topics_of(database: sqlite3.Connection, where: Filter, parts: list[int] | None) -> list[Topic]:
    spellings: dict[frozenset[str], Counter[str]] = defaultdict(Counter)
    about: dict[frozenset[str], dict[str, Found]] = defaultdict(dict)
    for signal in query.found(database, where, parts, _KINDS, limit=query.ALL):
        for word in _terms(signal):
            if len(word) > 1 and not word.isdigit() and (stem := gist(word) - _TALK):
                spellings[stem][word] += 1
                about[stem][signal["id"]] = signal
    origin_of = origin_finder(database)
    topics: list[Topic] = [
        {
            "topic": spellings[stem].most_common(1)[0][0],
            "sessions": len({origin_of(s["agent"], s["session"]) or s["session"] for s in signals.values()}),
            "signals": len(signals),
            "kinds": dict(Counter(signal["kind"] for signal in signals.values()).most_common()),
            "latest": next(iter(signals.values()))["quote"],
        }
        for stem, signals in about.items()
    ]
    return sorted(topics, key=lambda topic: (-topic["sessions"], -topic["signals"], topic["topic"]))
