"""A Markdown file as recall sees it: a page if it has a type, title and description, else a plain note."""

from dataclasses import dataclass, field
from typing import Any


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
    problems: list[str] = field(default_factory=list)

    @property
    def can_be_pushed(self) -> bool:
        return self.is_page and self.status == "stable"

    def summary(self) -> dict[str, Any]:
        """The fields that commands show for it. Programs rely on these names."""
        names = ("id", "type", "title", "description", "status", "tags", "path", "tokens")
        kind = "page" if self.is_page else "note"
        return {
            **{name: getattr(self, name) for name in names},
            "kind": kind,
            "project": self.project or None,
        }
