"""A guard's rule: as a page proposes it, and as it is stored once a person has armed it."""

from typing import Literal, TypedDict


class Proposed(TypedDict):
    """A page's `guard` block."""

    match: str
    reason: str
    action: Literal["ask", "deny"]
    examples: list[str]


class Rule(Proposed):
    id: str  # the page's
    project: str  # empty for every project
    vault: str
    armed_at: str | None


class Listed(Rule):
    """A rule beside its page. It is `changed` if the page differs, and `orphaned` if that has none now."""

    state: Literal["armed", "changed", "orphaned", "unarmed"]
    armed: bool
