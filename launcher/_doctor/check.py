from typing import Literal, NamedTuple

_MOST_LISTED = 20


class Check(NamedTuple):
    name: str
    status: Literal["ok", "skip", "warn", "fail"]
    message: str
    fix: str = ""


def abridged(checks: list[Check]) -> list[Check]:
    """For a check that can fail once for each page."""
    if len(checks) <= _MOST_LISTED:
        return checks
    more = checks[0]._replace(
        message=f"and {len(checks) - _MOST_LISTED:,} more", fix="Mend those above to see them."
    )
    return [*checks[:_MOST_LISTED], more]
