from collections.abc import Callable
from typing import Literal, NamedTuple

_MOST_LISTED = 20
Status = Literal["ok", "skip", "warn", "fail"]


class Check(NamedTuple):
    name: str
    status: Status
    message: str
    fix: str = ""
    mend: Callable[[], object] | None = None  # does the fix, for `recall doctor --fix`


def abridged(checks: list[Check]) -> list[Check]:
    """Cut short a list that can have a check for each page."""
    if len(checks) <= _MOST_LISTED:
        return checks
    more = checks[0]._replace(
        message=f"and {len(checks) - _MOST_LISTED:,} more", fix="Mend those above to see them."
    )
    return [*checks[:_MOST_LISTED], more]
