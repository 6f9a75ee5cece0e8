"""What a command or a hook works on: one vault, one project, and the settings that hold there."""

from __future__ import annotations

from recall.core._paths import Home

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

# Set by wrap for its agent. The vault has its own variable so that a nested wrap chooses afresh.
WRAP_MARKER = "RECALL_WRAP"
WRAP_VAULT = "RECALL_WRAP_VAULT"


HANDOFF = "handoff"  # in the settings of a launch with --continue: the file that holds the brief


class Scope:
    def __init__(
        self, home: Home, vault: str, project: str, root: str, settings: dict[str, Any], chosen_by: str = ""
    ) -> None:
        self.home = home
        self.vault = vault
        self.project = project
        self.root = root
        self.settings = settings
        self.chosen_by = chosen_by

    def serves(self, project: str) -> bool:
        """Whether something that belongs to `project` (empty: to every project) applies here."""
        return not project or project == self.project

    def but(self, **changes: Any) -> Scope:
        return Scope(**{**vars(self), **changes})

    def to_record(self) -> dict[str, Any]:
        return {**vars(self), "home": self.home.folders()}

    @classmethod
    def from_record(cls, record: dict[str, Any]) -> Scope:
        return cls(
            Home(*record["home"]), record["vault"], record["project"], record["root"], record["settings"]
        )
