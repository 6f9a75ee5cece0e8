"""The commands that a user can type inside an agent. recall answers them itself, with no model or shell."""

import json
from typing import NamedTuple

from recall.skills._texts import text


class Command(NamedTuple):
    name: str
    takes: str  # as in a usage line: nothing, WORD or [WORD]
    description: str
    # recall's arguments, with {} for what was typed. A later list is tried when the one before finds nothing.
    runs: list[list[str]]


def commands() -> dict[str, Command]:
    rows = map(json.loads, text("commands", "commands.jsonl").splitlines())
    return {row["name"]: Command(**row) for row in rows}


def unanswered() -> str:
    """Return a command's body, which the model reads only if recall's hook did not take the command."""
    return text("commands", "unanswered.md").strip()
