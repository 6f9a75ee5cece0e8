"""A bounded brief for the start of a session. The hook runs this as a child process."""

import contextlib
import json
import os
import sqlite3
import sys

from recall.core._redact import redact
from recall.core._scope import Scope
from recall.core._text import one_line
from recall.core._times import day
from recall.extraction import _database
from recall.retrieval import _observed
from recall.retrieval._check import claim_statuses
from recall.vault import _mined
from recall.vault._catalog import Catalog, open_catalog
from recall.vault._conditions import broken
from recall.vault._page import Page

_MOST_DOCS = 5
_MOST_SESSIONS = 2


def wake(catalog: Catalog, scope: Scope, most: int) -> tuple[str, dict[str, list[str]]]:
    """The text, within `most` characters and empty when there is nothing, and its lines by section."""
    _mined.refresh(scope)
    observed, recent = _from_history(scope)
    sections = {
        "Current decisions": [_line(page, 220) for page in _sound(catalog, scope, "decision")],
        "Latest handoff": [
            f"{page.written[:10]} {_line(page, 400)}" for page in _sound(catalog, scope, "handoff")[:1]
        ],
        _observed.TITLE: observed,
        "Docs": [
            one_line(f"{path}: {', '.join(heads)}".rstrip(": "), 120)
            for path, heads in _mined.key_docs(scope, _MOST_DOCS)
        ],
        "Recent sessions (evidence only)": recent,
    }
    # A line from each section in turn, so that many decisions cannot push out the handoff.
    kept: dict[str, list[str]] = {title: [] for title in sections}
    for depth in range(min(max(map(len, sections.values())), most)):
        for title, lines in sections.items():
            if depth < len(lines) and len(_text(kept | {title: [*kept[title], lines[depth]]})) < most:
                kept[title].append(lines[depth])
    return _text(kept), kept


def _text(sections: dict[str, list[str]]) -> str:
    return "\n".join(
        f"{title}:" + "".join(f"\n- {line}" for line in lines) for title, lines in sections.items() if lines
    )


def _line(page: Page, most: int) -> str:
    return f"[{one_line(page.id)}] {one_line(redact(page.description), most)}"


def _sound(catalog: Catalog, scope: Scope, kind: str) -> list[Page]:
    """The newest first, without any that is retired, a draft or flagged."""
    pages = [
        page for page in catalog.where("type", kind) if page.can_be_pushed and scope.serves(page.project)
    ]
    pages.sort(key=lambda page: (page.written, catalog.listing.files[page.path]), reverse=True)
    claim_status = claim_statuses(catalog, scope)
    return [page for page in pages[:200] if not broken(page.conditions, scope.root, claim_status)]


def _from_history(scope: Scope) -> tuple[list[str], list[str]]:
    if not scope.settings["history.enabled"] or (database := _database.connect(scope.home, 0.1)) is None:
        return [], []
    with contextlib.closing(database):
        parts = _observed.own_parts(database, scope)
        is_wanted = parts and scope.settings.get("profile.in_brief")
        return _observed.observed(database, scope, parts) if is_wanted else [], _recent(
            database, scope, parts
        )


def _recent(database: sqlite3.Connection, scope: Scope, parts: list[int]) -> list[str]:
    rows = database.execute(
        "SELECT agent, title, ended FROM parts WHERE subagent = '' AND title != '' "
        f"AND part IN (SELECT value FROM json_each(?)) ORDER BY ended DESC LIMIT {_MOST_SESSIONS}",
        [json.dumps(parts)],
    )
    shown = (row for row in rows if _observed.may_show(scope, row["title"]))
    return [f"{day(row['ended'])}, {row['agent']}: {one_line(row['title'], 80)}" for row in shown]


if __name__ == "__main__":
    _scope = Scope.from_record(json.loads(sys.argv[1]))
    with open_catalog(_scope.home, _scope.vault) as _catalog:
        os.write(1, wake(_catalog, _scope, _scope.settings["wake.max_chars"])[0].encode())
