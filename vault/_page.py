"""A Markdown file as recall sees it: a page if it has a type, title and description, else a plain note."""

from dataclasses import dataclass, field
from typing import Any

DISTILLER = "process:distill"  # the author of what a model drew from transcripts
STANCES = ("prefers", "requires", "allows", "rejects", "avoids")
RETIRED = ("superseded", "rejected", "stale", "historical", "forgotten")


@dataclass
class Page:
    id: str
    path: str  # from the vault's root
    is_page: bool = False
    type: str = "note"
    title: str = ""
    description: str = ""
    status: str = "stable"
    project: str = ""
    symptoms: list[str] = field(default_factory=list)
    tags: list[str] = field(default_factory=list)
    acts: list[str] = field(default_factory=list)
    guard: dict[str, Any] | None = None
    body: str = ""
    tokens: int = 0
    validity: str = "current"  # or, when deprecated, why: superseded, rejected, stale, historical, forgotten
    superseded_by: str = ""
    role: str = ""
    agent: str = ""
    author: str = ""
    written: str = ""  # ISO, or empty
    is_verified: bool = False
    claim_key: str = ""
    stance: str = ""
    subject: str = ""
    # What must hold for the page to be pushed as plain truth. See _conditions.py.
    conditions: list[str] = field(default_factory=list)
    recheck: list[str] = field(default_factory=list)
    conflicts_with: list[str] = field(default_factory=list)  # ids of conclusions that a sync kept beside it
    held: str = ""  # why it waits for a person although it is stable. See _held.py.
    problems: list[str] = field(default_factory=list)

    @property
    def can_be_pushed(self) -> bool:
        return self.is_page and self.status == "stable" and not self.held

    def summary(self) -> dict[str, Any]:
        """The fields that commands show for it. Programs rely on these names."""
        names = ("id", "type", "title", "description", "status", "tags", "path", "tokens", "validity")
        optional = ("superseded_by", "role", "agent", "author", "written", "claim_key", "stance", "subject")
        kind = "page" if self.is_page else "note"
        return {
            **{name: getattr(self, name) for name in names},
            **{name: getattr(self, name) or None for name in optional},
            "kind": kind,
            "project": self.project or None,
        }
