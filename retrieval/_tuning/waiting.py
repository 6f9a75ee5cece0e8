"""The last tuning's proposals, until a person settles them.

They quote prompts, so they are kept out of the vault, which is synced, and go when a session is forgotten.
"""

import time
from collections.abc import Container, Iterator
from typing import Any

from recall.core._lean import fileio
from recall.core._lean.errors import RecallError
from recall.core._lean.scope import Scope
from recall.core._lean.text import count
from recall.core._times import day
from recall.extraction._store import derived_caches
from recall.vault._pages.page import Page

_FORMAT = 1


def store(scope: Scope, proposals: list[dict[str, Any]]) -> None:
    fileio.write_record(
        derived_caches.path(scope, "tuned"), _FORMAT, {"day": day(time.time()), "found": proposals}
    )


def _stored(scope: Scope) -> dict[str, Any]:
    try:
        return fileio.read_record(derived_caches.path(scope, "tuned"), _FORMAT)
    except RecallError:
        return {}  # a cache


def is_due(scope: Scope) -> bool:
    return bool(_stored(scope).get("day") != day(time.time()))


def items(scope: Scope, pages: list[Page], settled: Container[str]) -> Iterator[dict[str, Any]]:
    """For the review queue. One whose page has changed its symptoms since may no longer pass the gate."""
    current = {page.id: page for page in pages if page.can_be_pushed and scope.serves(page.project)}
    found = _stored(scope).get("found", [])
    for proposal in found:
        page = current.get(proposal["page"])
        if not page or proposal["id"] in settled or {*proposal["symptoms"]} <= {*page.symptoms}:
            continue
        tried = {symptom for other in found if other["page"] == page.id for symptom in other["symptoms"]}
        if {*page.symptoms} - tried != {*proposal["beside"]} - tried:
            continue
        caught = f'{count(len(proposal["gained"]), "prompt")}, such as "{proposal["gained"][0]}"'
        yield {
            "id": proposal["id"],
            "kind": "proposal",
            "page": page.id,
            "path": None,
            "text": page.description,
            "why": f'{page.id} ("{page.title}") would have been pushed for {caught}',
            "operation": {"op": "update", "id": page.id, "symptoms": proposal["symptoms"]},
            "project": page.project,
        }
