"""The `write-like-me` skill. Wrap asks for it at every launch, so it is read from a small cache."""

import os

from recall.core import _files
from recall.core._errors import RecallError
from recall.core._scope import Scope
from recall.extraction import _drawn
from recall.skills._texts import text

_FORMAT = 1


def write_like_me(scope: Scope) -> str:
    """The whole SKILL.md, or nothing when there is too little evidence."""
    try:
        habits = _files.read_record(_drawn.path(scope, "voice"), _FORMAT).get("habits")
    except (RecallError, OSError):
        return ""
    if not habits or not scope.settings["history.enabled"]:
        return ""
    return text("write-like-me", "SKILL.md").replace("{habits}", "\n".join(f"- {line}" for line in habits))


def is_stored(scope: Scope) -> bool:
    return os.path.exists(_drawn.path(scope, "voice"))


def store(scope: Scope, habits: list[str]) -> None:
    _files.write_record(_drawn.path(scope, "voice"), _FORMAT, {"habits": habits})
