"""The stretches of a prompt that could serve as a page's symptom, the most promising first."""

import math
import re

from recall.core._lean.redaction import MARK
from recall.core._lean.words import is_cjk
from recall.vault._index.features import terms_in
from recall.vault._match.rarity import rarity
from recall.vault._pages.page import Page

# Paths, addresses and numbers belong to one occurrence, and would carry it into a vault that is shared.
_BREAK = re.compile(r"\S*[/\\@=]\S*|\b\d[\w.:-]*|[\n,;()\[\]{}\"|<>，。；：？！、]|[.:?!](?:\s|$)")
_LENGTHS = range(2, 11)
_CJK_RUN = 4  # characters that stand in for a word
_MOST_TEXT = 4000
_LEAST_RARITY = 3.0
_MOST = 12


def candidates(text: str, page: Page) -> list[str]:
    """Return phrases, by how telling their new words are. Words that the page has bring false alarms."""
    keys = set(terms_in(" ".join([*page.symptoms, *page.tags])))
    known = keys.union(terms_in(f"{page.title} {page.description} {page.body}"))
    worth: dict[str, float] = {}
    for clause in _BREAK.split(text[:_MOST_TEXT].replace(MARK, "\n")):
        for phrase in _stretches(clause):
            terms = set(terms_in(phrase))
            if len(terms) >= 2 and terms - keys and sum(map(rarity, terms)) >= _LEAST_RARITY:
                worth[phrase] = math.fsum(map(rarity, terms - known))
    return _distinct(sorted(worth, key=lambda phrase: (-worth[phrase], len(phrase))))


def _stretches(clause: str) -> list[str]:
    spans = [
        (at, min(at + step, word.end()))
        for word in re.finditer(r"\S{1,60}", clause)
        for step in [_CJK_RUN if is_cjk(word[0][0]) else len(word[0])]
        for at in range(word.start(), word.end(), step)
    ]
    telling = [bool(terms_in(clause[start:end])) for start, end in spans]
    return [
        " ".join(clause[spans[first][0] : spans[last][1]].split()).strip("'`*")
        for first in range(len(spans))
        for last in (first + length - 1 for length in _LENGTHS)
        if last < len(spans) and telling[first] and telling[last]
    ]


def _distinct(ranked: list[str]) -> list[str]:
    """Leave out the phrases that mostly repeat a better one."""
    kept: dict[str, set[str]] = {}
    for phrase in ranked:
        terms = set(terms_in(phrase))
        if len(kept) < _MOST and all(2 * len(terms & other) <= len(terms) for other in kept.values()):
            kept[phrase] = terms
    return list(kept)
