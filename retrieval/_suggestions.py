"""Proposals from what a person keeps saying. They are worked out from the history and never stored.

The vault is synced, and a quote must go when its session is forgotten.
"""

import sqlite3
from collections.abc import Container, Iterator
from typing import Any

from recall.core._fulltext import query_terms
from recall.core._scope import Scope
from recall.core._text import one_line
from recall.extraction._belonging import parts_of
from recall.extraction._filters import Filter
from recall.extraction._signals import EVENT, query
from recall.extraction._signals.commands import banned_command
from recall.extraction._signals.query import Found
from recall.extraction._signals.sameness import gist, gist_of
from recall.vault import _proposals
from recall.vault._catalog import Catalog
from recall.vault._page import Page

_KINDS = ("ban", "standing-decision", "correction", "model-correction")
_STANCES = {"ban": "rejects", "standing-decision": "prefers"}
_OPPOSED = ("rejects", "avoids")
_MOST_EVIDENCE = 10


def operation_for(signal: Found, sessions: list[str]) -> dict[str, Any] | None:
    """None for a signal without words of its own, such as an interrupt."""
    if signal["reach"] == EVENT:
        return None
    quote = one_line(signal["quote"], 600)
    operation: dict[str, Any] = {
        "op": "remember",
        "type": "decision" if signal["kind"] in (*_STANCES, "decision") else "note",
        "title": one_line(quote, 80).rstrip(".!"),
        "description": quote,
        "evidence": sessions[:_MOST_EVIDENCE],
    }
    if signal["kind"] in _STANCES and (subject := signal["subject"]):
        subject = subject.removeprefix("use ").removeprefix("using ").removeprefix("run ")
        operation |= {"stance": _STANCES[signal["kind"]], "subject": subject.replace("`", "")}
    if signal["kind"] == "ban" and (command := banned_command(signal["subject"])):
        operation["guard"] = {"match": command.pattern, "reason": quote, "examples": [command.example]}
    return operation


def suggested(
    database: sqlite3.Connection, catalog: Catalog, scope: Scope, settled: Container[str]
) -> Iterator[dict[str, Any]]:
    """Items for the review queue. `settled` holds the ids of stored proposals, the rejected among them."""
    groups = query.groups(database, Filter(), parts_of(database, scope), _KINDS)
    here = {scope.project, scope.root}
    for group, summary in zip(groups, query.summarised(database, groups), strict=True):
        if len(summary["sessions"]) < 2 or here.isdisjoint(summary["projects"]):
            continue
        # Each wording has its key, so that a rejection holds when the latest words change.
        keys = sorted({_key(signal) for signal in group})
        operation = operation_for(summary, summary["sessions"])
        if not operation or any(key in settled for key in keys) or _is_covered(catalog, scope, group):
            continue
        is_wide = not here.issuperset(summary["projects"])
        why = f"you said this in {len(summary['sessions'])} sessions, last on {summary['time'][:10]}"
        yield {
            "id": _key(group[-1]),
            "kind": "proposal",
            "text": operation["description"],
            "why": why + "; in several projects, so it would hold in all" * is_wide,
            "page": None,
            "path": None,
            "operation": operation,
            "project": "" if is_wide else scope.project,
            "keys": keys,
            "signals": [signal["id"] for signal in group],
        }


def _key(signal: Found) -> str:
    return _proposals.id_of(["signal", signal["kind"], sorted(gist_of(signal))])


def _is_covered(catalog: Catalog, scope: Scope, group: list[Found]) -> bool:
    terms = query_terms(group[0]["subject"] or group[0]["quote"])
    pages = [page for page, _ in catalog.search(terms, scope.project, 20) if page.is_page]
    return any(_covers(page, signal) for page in pages for signal in group)


def _covers(page: Page, signal: Found) -> bool:
    if page.stance and signal["kind"] in _STANCES and (page.stance in _OPPOSED) != (signal["kind"] == "ban"):
        return False  # the page says the opposite, which is for a person to see
    return gist_of(signal) <= gist(f"{page.title} {page.description} {page.subject}")
