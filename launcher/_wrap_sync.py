"""The git sync that wrap starts behind a session. Wrap never waits for it, and doctor reports on it."""

import contextlib
import os

from recall.core import _posix
from recall.core._errors import RecallError
from recall.core._scope import Scope
from recall.launcher._launches import RECALL


def start(scope: Scope, environment: dict[str, str]) -> None:
    """Only for a vault that was synced by hand before: any clone has a remote, meant for this or not."""
    if scope.settings["sync.auto"] and os.path.exists(scope.home.sync_outcome(scope.vault)):
        with contextlib.suppress(RecallError, OSError):
            _posix.start_unattended([*RECALL, "sync", "git", "--vault", scope.vault], environment)
