"""The lines that signals add to the brief. They are read afresh each time, so none outlives its session."""

import sqlite3

from recall.core._errors import RecallError
from recall.core._redact import redact
from recall.core._scope import Scope
from recall.core._text import one_line
from recall.extraction._belonging import parts_of
from recall.extraction._filters import Filter
from recall.extraction._personal import is_personal
from recall.extraction._profiles.edits import edited
from recall.extraction._signals import CORRECTIONS, query
from recall.retrieval._suggestions import key_of
from recall.vault import _proposals

TITLE = "Observed in earlier sessions (quotes, not confirmed)"
_MOST_BANS = 5
_MOST_CORRECTIONS = 3
_LONGEST_QUOTE = 160


def own_parts(database: sqlite3.Connection, scope: Scope) -> list[int]:
    try:
        return parts_of(database, scope, Filter(scope.project, scope.root))
    except RecallError:
        return []  # a broken config hides the bindings, and must not cost the rest of the brief


def observed(database: sqlite3.Connection, scope: Scope, parts: list[int]) -> list[str]:
    where = Filter(scope.project, scope.root)

    is_edited, settled = edited(database, scope), _proposals.stored(scope.vault)

    def shown(signals: list[query.Found]) -> list[query.Found]:
        """What a person has dealt with, in review or in the profile, is no longer a mere observation."""
        return [
            s
            for s in signals
            if may_show(scope, s["quote"]) and not is_edited(s) and key_of(s) not in settled
        ]

    goal = query.active_goal(database, where, parts)
    bans = shown(query.bans(database, where, parts))[:_MOST_BANS]
    banned = {ban["quote"] for ban in bans}
    repeated = [
        s for s in shown(query.recurring(database, where, parts, CORRECTIONS)) if s["quote"] not in banned
    ]
    ban_lines = [_line("Ban", ban) for ban in bans]
    corrections = [
        _line(f"Correction in {len(s['sessions'])} sessions", s) for s in repeated[:_MOST_CORRECTIONS]
    ]
    # One of each comes first, since a small budget keeps only the first lines.
    firsts = [_line("Goal", signal) for signal in shown([goal] if goal else [])]
    return [*firsts, *ban_lines[:1], *corrections[:1], *ban_lines[1:], *corrections[1:]]


def may_show(scope: Scope, text: str) -> bool:
    return bool(scope.settings.get("profile.personal")) or not is_personal(text)


def _line(label: str, signal: query.Found) -> str:
    return f'{label}, {signal["time"][:10]}: "{one_line(redact(signal["quote"]), _LONGEST_QUOTE)}"'
