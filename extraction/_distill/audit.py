"""Have a model look for conclusions that cannot both hold. What it finds only ever goes to review."""

from typing import Any

from recall.core._lean.scope import Scope
from recall.core._lean.text import one_line
from recall.extraction._distill import library
from recall.extraction._ingest.normalise import OWN_PROMPT
from recall.vault._index.catalog import Catalog
from recall.vault._pages.page import DISTILLER, Page
from recall.vault._write import applier, operations

_MOST_FINDINGS = 20


def pages_for(catalog: Catalog, scope: Scope) -> list[Page]:
    """Return the stable pages to audit: all, if they fit in a prompt.

    Of a larger vault, the latest pages with the nearest of each.
    """
    stable = {page.id: page for page in library.pages_of(catalog, scope) if page.status == "stable"}
    room = scope.settings["distill.batch_chars"]
    chosen: dict[str, Page] = {}
    for page in sorted(stable.values(), key=lambda page: catalog.listing.files[page.path], reverse=True):
        for other in [page, *library.nearest(catalog, scope, f"{page.title} {page.description}", stable, 3)]:
            if other.id not in chosen and (room := room - len(library.line(other)) - 1) < 0:
                return list(chosen.values())
            chosen[other.id] = other
    return list(chosen.values())


def prompt(pages: list[Page]) -> str:
    lines = [f"{page.written[:10] or 'undated'} {library.line(page)}" for page in pages]
    return "\n".join([f"{OWN_PROMPT} Audit the pages below, as your instructions say.\n", *lines])


def propose(scope: Scope, pages: list[Page], findings: list[Any]) -> list[applier.Attempt]:
    """Propose to retire the doubtful page of each finding that names two, and return the results."""
    by_id, results = {page.id: page for page in pages}, []
    for finding in findings[:_MOST_FINDINGS]:
        names = [str(finding.get(key)) for key in ("doubtful", "other")] if isinstance(finding, dict) else []
        if len(by_id.keys() & names) != 2:
            continue
        doubtful, other = (by_id[name] for name in names)
        why = f'"{doubtful.description}" contradicts {other.id}, "{other.description}". ' + one_line(
            str(finding.get("why", "")), 400
        )
        envelope = {"operations": [{"op": "mark", "id": doubtful.id, "validity": "stale"}]}
        results += applier.apply(
            scope, envelope, DISTILLER, everywhere=False, offered=operations.ANY, propose=why
        )["results"]
    return [result for result in results if result["status"] == "waiting"]
