"""The `write-like-me` skill. Wrap asks for it at every launch, so it is read from a small cache."""

import os
import shutil

from recall.core import _files
from recall.core._errors import RecallError
from recall.core._paths import Home, short_hash
from recall.core._scope import Scope
from recall.skills._texts import text

_FORMAT = 1


def _folder(home: Home) -> str:
    return os.path.join(home.cache, "profiles")


def _path(scope: Scope) -> str:
    return os.path.join(_folder(scope.home), f"{short_hash(scope.vault)}.json")


def write_like_me(scope: Scope) -> str:
    """The whole SKILL.md, or nothing when there is too little evidence."""
    try:
        habits = _files.read_record(_path(scope), _FORMAT).get("habits")
    except (RecallError, OSError):
        return ""
    if not habits or not scope.settings["history.enabled"]:
        return ""
    return text("write-like-me", "SKILL.md").replace("{habits}", "\n".join(f"- {line}" for line in habits))


def is_stored(scope: Scope) -> bool:
    return os.path.exists(_path(scope))


def store(scope: Scope, habits: list[str]) -> None:
    _files.write_record(_path(scope), _FORMAT, {"habits": habits})


def drop(home: Home) -> None:
    """Of every vault, since the sessions that they were counted from have changed."""
    shutil.rmtree(_folder(home), ignore_errors=True)
