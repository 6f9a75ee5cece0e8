"""Notice that a new page says what an existing one says already."""

from recall.core._fulltext import query_terms
from recall.core._lean.stem import stem
from recall.vault._index.catalog import Catalog
from recall.vault._pages.page import Page

_CANDIDATES = 8
SAME = 0.8


class Duplicates:
    def __init__(self, catalog: Catalog, project: str) -> None:
        self._catalog = catalog
        self._project = project
        self.retired: set[str] = set()  # since the catalog was read
        self._pending: list[tuple[Page, tuple[set[str], ...]]] = []

    def remember(self, page: Page) -> None:
        """Count a page that is about to be written."""
        self._pending.append((page, _facets(page)))

    def twin_of(self, page: Page) -> Page | None:
        terms = query_terms(" ".join([page.title, page.description, *page.symptoms]))
        hits = self._catalog.search(terms, self._project, _CANDIDATES) if terms else []
        stored = [hit for hit, _ in hits if hit.is_page and hit.status != "deprecated"]
        mine = _facets(page)
        for other, theirs in [*((hit, _facets(hit)) for hit in stored), *self._pending]:
            if other.id in self.retired:
                continue
            # Cases and handoffs record occurrences, so they may resemble the lesson and each other.
            if "case" in (page.type, other.type) or "handoff" in (page.type, other.type):
                if (page.type, page.title, page.description) == (other.type, other.title, other.description):
                    return other
            elif any(_overlap(a, b) >= SAME for a, b in zip(mine, theirs, strict=True)):
                return other
        return None


def _facets(page: Page) -> tuple[set[str], ...]:
    """Return the conclusion alone, and the page's whole heading."""
    texts = (page.description, " ".join([page.title, page.description, *page.symptoms]))
    return tuple({stem(term) for term in query_terms(text)} for text in texts)


def _overlap(one: set[str], other: set[str]) -> float:
    return 2 * len(one & other) / (len(one) + len(other) or 1)
