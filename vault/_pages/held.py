"""Pages that are in force by their own account, but are not pushed until a person has looked."""

from __future__ import annotations

import json
import os
from collections import defaultdict
from collections.abc import Iterable
from typing import TYPE_CHECKING

from recall.core._lean import fileio
from recall.vault._pages.page import Page

if TYPE_CHECKING:  # the catalog needs this module, and each search waits for that
    from recall.vault._write.change import Change

UNREVIEWED = ".recall-unreviewed.json"  # of this machine alone, so it is never synced
FROM_REMOTE = "it came from a sync remote whose pages you review"
_FORMAT = 1


def unreviewed(vault: str) -> set[str]:
    return set(fileio.read_record(os.path.join(vault, UNREVIEWED), _FORMAT).get("paths", []))


def _listed(change: Change) -> set[str]:
    return set(json.loads(change.read(UNREVIEWED) or "{}").get("paths", []))


def _store(change: Change, paths: set[str]) -> None:
    if paths != _listed(change):
        text = json.dumps({"version": _FORMAT, "paths": sorted(paths)}, indent=1) + "\n"
        change.write(UNREVIEWED, text if paths else None)


def hold(change: Change, paths: Iterable[str]) -> None:
    _store(change, _listed(change) | set(paths))


def release(change: Change, path: str) -> None:
    _store(change, _listed(change) - {path})


def reasons(pages: list[Page], waiting: set[str]) -> dict[str, str]:
    """Return why each page is held, by id. `waiting` are the paths that are still unreviewed."""
    rivals = {name: f"it conflicts with {', '.join(others)}" for name, others in contested(pages).items()}
    new = (page for page in pages if page.path in waiting and page.status == "stable")
    return {page.id: FROM_REMOTE for page in new} | rivals


def contested(pages: Iterable[Page]) -> dict[str, list[str]]:
    """Return each page's rivals: other decisions on its claim, and conclusions that a sync kept beside it."""
    stable = {page.id: page for page in pages if page.is_page and page.status == "stable"}
    sides: dict[tuple[str, str], set[str]] = defaultdict(set)
    for page in stable.values():
        if page.claim_key:
            sides[page.claim_key, page.project].add(page.id)
        for other in set(page.conflicts_with) & set(stable):
            sides["", other] |= {page.id, other}
    rivals: dict[str, set[str]] = defaultdict(set)
    for group in sides.values():
        for name in group:
            rivals[name] |= group - {name}
    return {name: sorted(others) for name, others in rivals.items() if others}
