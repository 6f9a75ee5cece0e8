"""The one search, over pages, plain notes and the history."""

import contextlib
import sqlite3
import time
import unicodedata
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from recall.core import _fulltext
from recall.core._errors import InvalidInput
from recall.core._scope import Scope
from recall.core._stem import stem
from recall.core._text import one_line
from recall.core._times import iso
from recall.core._words import is_cjk, words
from recall.extraction import _messages, _store
from recall.extraction._filters import Filter
from recall.vault._catalog import Catalog
from recall.vault._page import Page
from recall.vault._scan import FOLDERS

LANES = {
    "current": "Current decisions and lessons",
    "docs": "Notes and docs",
    "evidence": "Recent evidence: what was said and done, not what is true now",
    "historical": "Historical evidence: what was said and done, not what is true now",
}
ROLES = {"prompt": "user", "reply": "assistant", "tool": "tool"}
_KINDS = ("page", "history", *ROLES, *FOLDERS)
_RECENT_DAYS = 90
_SNIPPET = 240
_MESSAGE_SNIPPET = 400
_Hit = dict[str, Any]


class Request(NamedTuple):
    query: str
    where: Filter
    limit: int
    literal: bool = False
    kind: str | None = None  # page, note, history, a page's type, or a key of ROLES
    role: str | None = None
    source: str = ""  # vault, history, the start of a session's id, or a part of a path


@contextlib.contextmanager
def history_of(scope: Scope, progress: _store.Progress | None = None) -> Iterator[sqlite3.Connection | None]:
    with (
        _store.reading(scope.home, progress)
        if scope.settings["history.enabled"]
        else contextlib.nullcontext() as found
    ):
        yield found


def search(catalog: Catalog, history: sqlite3.Connection | None, request: Request) -> list[_Hit]:
    """Any text is a valid query. Results are in the order of LANES, and by rank within each."""
    if not request.query.strip():
        raise InvalidInput("The query is empty. Give some words to search for.")
    if request.role not in (None, *ROLES.values()):
        raise InvalidInput(f"--role takes one of {', '.join(ROLES.values())}, not {request.role!r}.")
    if request.kind not in (None, *_KINDS) and all(page.type != request.kind for page in catalog.pages()):
        raise InvalidInput(f"--kind takes a page's type or one of {', '.join(_KINDS)}, not {request.kind!r}.")
    terms = _fulltext.query_terms(request.query)
    # Words are what the indexes hold. Punctuation, or one character of a pair, needs a look at the text.
    if not request.literal and all(len(term) == 1 and is_cjk(term) for term in terms):
        request = request._replace(query=request.query.strip(), literal=True)
    pages = _from_vault(catalog, request, terms)
    messages = _from_history(history, request, terms) if history else []
    # History never takes the place of a page that fits. One with few of the words may yield to it.
    weak = [page for page in pages if page["is_weak"]][max(request.limit // 3, 1) :]
    chosen = [*(page for page in pages if page not in weak), *messages, *weak][: request.limit]
    chosen.sort(key=lambda hit: (list(LANES).index(hit["lane"]), -hit["score"]))
    return [{key: value for key, value in hit.items() if key != "is_weak"} for hit in chosen]


def _from_vault(catalog: Catalog, request: Request, terms: list[str]) -> list[_Hit]:
    where = request.where
    if request.role or where.agent or request.source == "history" or request.kind in ("history", *ROLES):
        return []

    def is_wanted(page: Page) -> bool:
        changed = catalog.listing.files.get(page.path, (0,))[0] / 1e9
        is_in_time = (where.since or changed) <= changed < (where.until or changed + 1)
        is_of_kind = request.kind in (None, page.type, page.summary()["kind"])
        return is_in_time and is_of_kind and (request.source == "vault" or request.source in page.path)

    if request.literal:
        return _containing(filter(is_wanted, catalog.visible(where.project)), request.query)[: request.limit]
    is_narrowed = request.kind or request.source or where.since or where.until
    found = catalog.search(terms, where.project, -1 if is_narrowed else request.limit)
    return [
        _ranked(page, score, terms)
        for page, score in [item for item in found if is_wanted(item[0])][: request.limit]
    ]


def _page_hit(page: Page, text: str, why: str, score: float, *, is_weak: bool = False) -> _Hit:
    about = {"lane": "current" if page.can_be_pushed else "docs", "source": page.path, "is_weak": is_weak}
    return page.summary() | about | {"text": text, "why": why, "score": round(score, 4)}


def _lines(page: Page) -> list[str]:
    return [page.title, page.description, *page.symptoms, *page.tags, *page.body.splitlines()]


def _best_line(lines: list[str], terms: list[str], width: int) -> tuple[str, list[str]]:
    """The line with the most of the terms, the later of equals, and all the terms that any line has."""
    wanted = {stem(term): term for term in terms}
    starts = {key[:3] for key in wanted}
    by_line = [
        (wanted.keys() & {stem(w) for w in words(line) if w[:3] in starts}, line) for line in lines[:2000]
    ]
    matched = [term for key, term in wanted.items() if any(key in found for found, _ in by_line)]
    found, line = max(reversed(by_line), key=lambda item: len(item[0]))
    return _around(line, max(found, key=len)[:-1] if found else "", width), matched


def _ranked(page: Page, score: float, terms: list[str]) -> _Hit:
    line, matched = _best_line([page.id, *_lines(page)], terms, _SNIPPET)
    why = "matches " + (", ".join(matched) or "a form of the words")
    return _page_hit(
        page, page.description if page.is_page else line, why, score, is_weak=2 * len(matched) < len(terms)
    )


def _folded(text: str) -> str:
    return unicodedata.normalize("NFC", text).lower()


def _containing(pages: Iterable[Page], query: str) -> list[_Hit]:
    hits = []
    for page in pages:
        text = "\n".join(_lines(page))
        if times := _folded(text).count(_folded(query)):
            snippet = page.description if page.is_page else _around(page.body, query, _SNIPPET)
            hits.append(_page_hit(page, snippet, f"contains the text: {_around(text, query, 100)}", times))
    return sorted(hits, key=lambda hit: (hit["kind"] != "page", -hit["score"]))


def _around(text: str, part: str, width: int) -> str:
    at = max(_folded(text).find(_folded(part)), 0)
    start = max(at - width // 3, text.rfind("\n", 0, at) + 1) if len(text) > width else 0
    return one_line(text[start : start + width + 1], width)


def _from_history(history: sqlite3.Connection, request: Request, terms: list[str]) -> list[_Hit]:
    kinds = tuple(
        k
        for k, role in ROLES.items()
        if request.kind in (None, "history", k) and request.role in (None, role)
    )
    if not kinds or request.source == "vault":
        return []
    selection = _messages.Selection(
        request.where, kinds, "" if request.source == "history" else request.source
    )
    hits = []
    if request.literal:
        for row, score in _messages.containing(history, request.query, selection, request.limit):
            hits.append(
                _message_hit(
                    row, _around(row["text"], request.query, _MESSAGE_SNIPPET), "contains the text", score
                )
            )
        return hits
    for row, score in _messages.ranked(history, terms, selection, request.limit):
        line, matched = _best_line(row["text"].splitlines(), terms, _MESSAGE_SNIPPET)
        text = one_line(row["text"]) if len(row["text"]) <= _MESSAGE_SNIPPET else line
        hits.append(
            _message_hit(
                row, text, f"matches {', '.join(matched)}" if matched else "is next to a match", score
            )
        )
    return hits


def _message_hit(row: sqlite3.Row, text: str, why: str, score: float) -> _Hit:
    return {
        "id": f"{row['session']}#{row['key']:015x}",
        "kind": "history",
        "lane": "evidence" if row["time"] > time.time() - _RECENT_DAYS * 86_400 else "historical",
        "text": text,
        "why": why,
        "score": round(score, 4),
        "message_id": row["id"] or None,
        "role": ROLES[row["kind"]],
        "time": iso(row["time"]),
        **{key: row[key] for key in ("session", "agent", "project", "title", "source")},
    }
