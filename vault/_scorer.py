"""Decide which pages a text calls for."""

from __future__ import annotations

from recall.core._scope import Scope
from recall.core._stem import stem
from recall.core._text import ends_of
from recall.core._words import words
from recall.vault._compiled import Compiled

_MOST_TEXT = 200_000
_NEEDED = 3


class Match:
    def __init__(self, number: int, score: float, words: list[str], why_not: str) -> None:
        self.number = number
        self.score = score  # 1 is the bar
        self.words = words
        self.why_not = why_not  # empty when the page qualifies


def rank(compiled: Compiled, scope: Scope, text: str, *, is_output: bool = False) -> list[Match]:
    """Best first. A page qualifies when whole phrases of its own, of three words in all, are in the text."""
    present = set(map(stem, set(words(ends_of(text, _MOST_TEXT)))))
    found: dict[int, set[str]] = {}
    for word in present:
        for number, project, phrase in compiled.get(word) or ():
            if scope.serves(project) and present.issuperset(phrase):
                found.setdefault(number, set()).update(phrase)
    matches = [
        Match(
            number, len(hits) / _NEEDED, sorted(hits), "" if len(hits) >= _NEEDED else "too little evidence"
        )
        for number, hits in found.items()
    ]
    return sorted(matches, key=lambda match: (-match.score, match.number))
