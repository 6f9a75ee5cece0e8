"""One thing that lint found."""

from dataclasses import dataclass
from typing import Literal

Level = Literal["error", "warning"]


@dataclass(frozen=True, order=True)
class Finding:
    path: str  # from the vault's root
    level: Level
    rule: str
    message: str  # what is wrong, then how to mend it

    def __str__(self) -> str:
        return f"{self.path}: {self.level}: {self.message} [{self.rule}]"
