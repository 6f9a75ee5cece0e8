"""What the scorer needs to know about each page, worked out when the vault is compiled."""

from typing import Any

from recall.core._fulltext import query_terms
from recall.core._stem import stem
from recall.vault._page import Page


def features(page: Page) -> list[list[str]]:
    """The page's key phrases, as words."""
    return [list(map(stem, query_terms(phrase))) for phrase in (*page.symptoms, *page.tags, page.title)]


def build_index(pages: list[tuple[Page, Any]]) -> tuple[dict[str, Any], dict[str, Any]]:
    """Small and large entries for the compiled vault. A phrase is filed under its longest word."""
    items: dict[str, Any] = {}
    for number, (page, phrases) in enumerate(pages):
        for phrase in filter(None, phrases):
            items.setdefault(max(phrase, key=len), []).append((number, page.project, phrase))
    return items, {}
