"""The status of a claim key, as the hook and every command see it."""

from __future__ import annotations

from recall.core._lean.scope import Scope

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

    from recall.vault._pages.page import Page


def can_settle(page: Page) -> bool:
    """Say whether a page counts towards its claim. Neither a draft nor an unreviewed arrival does."""
    from recall.vault._pages.held import FROM_REMOTE  # too heavy for the hook, which needs only `status_in`

    return page.status in ("stable", "deprecated") and page.held != FROM_REMOTE


def standings(pages: Iterable[Page]) -> list[tuple[str, str]]:
    """Return the project and validity of one claim's pages: those in force first, then the latest."""
    counted = (page for page in pages if can_settle(page))
    ranked = sorted(counted, key=lambda page: (page.status == "stable", page.written), reverse=True)
    return [(page.project, page.validity) for page in ranked]


def status_in(scope: Scope, ranked: Iterable[tuple[str, str]]) -> str:
    """Return `current`, else the validity of the claim's latest decision here, else nothing."""
    return next((validity for project, validity in ranked if scope.serves(project)), "")
