"""The one search, over pages and plain notes."""

import unicodedata
from typing import Any

from recall.core import _fulltext
from recall.core._errors import InvalidInput
from recall.core._stem import stem
from recall.core._text import one_line
from recall.core._words import is_cjk, words
from recall.vault._catalog import Catalog
from recall.vault._page import Page

_SNIPPET = 240


def search(
    catalog: Catalog, query: str, project: str | None, limit: int, *, literal: bool
) -> list[dict[str, Any]]:
    """Any text is a valid query. With `project` None, every project's pages are searched."""
    if not query.strip():
        raise InvalidInput("The query is empty. Give some words to search for.")
    terms = _fulltext.query_terms(query)
    # Words are what the index holds. Punctuation, or one character of a pair, needs a look at the text.
    if literal or all(len(term) == 1 and is_cjk(term) for term in terms):
        return _containing(catalog, query if literal else query.strip(), project, limit)
    return [_ranked(page, score, terms) for page, score in catalog.search(terms, project, limit)]


def _hit(page: Page, text: str, why: str, score: float) -> dict[str, Any]:
    return {**page.summary(), "text": text, "why": why, "score": round(score, 4)}


def _lines(page: Page) -> list[str]:
    return [page.title, page.description, *page.symptoms, *page.tags, *page.body.splitlines()]


def _ranked(page: Page, score: float, terms: list[str]) -> dict[str, Any]:
    wanted = {stem(term): term for term in terms}
    by_line = [(wanted.keys() & map(stem, words(line)), line) for line in [*_lines(page)[:2000], page.id]]
    matched = [term for key, term in wanted.items() if any(key in found for found, _ in by_line)]
    found, best = max(by_line, key=lambda item: (len(item[0]), item[1] != page.title))
    text = page.description if page.is_page else _around(best, wanted[min(found)] if found else "")
    return _hit(page, text, "matches " + (", ".join(matched) or "a form of the words"), score)


def _folded(text: str) -> str:
    return unicodedata.normalize("NFC", text).lower()


def _containing(catalog: Catalog, query: str, project: str | None, limit: int) -> list[dict[str, Any]]:
    hits = []
    for page in catalog.visible(project):
        text = "\n".join(_lines(page))
        if times := _folded(text).count(_folded(query)):
            snippet = page.description if page.is_page else _around(page.body, query)
            hits.append(_hit(page, snippet, f"contains the text: {_around(text, query, 100)}", times))
    return sorted(hits, key=lambda hit: (hit["kind"] != "page", -hit["score"]))[:limit]


def _around(text: str, part: str, width: int = _SNIPPET) -> str:
    at = max(_folded(text).find(_folded(part)), 0)
    start = max(at - width // 3, text.rfind("\n", 0, at) + 1)
    return one_line(text[start : at + width], width)
