"""Start a git sync behind a session.

Wrap never waits for it, and doctor reports on it.
"""

import contextlib
import os

from recall.core._lean.errors import RecallError
from recall.core._lean.scope import Scope
from recall.core._system import posix
from recall.launcher._launch.launches import RECALL


def start(scope: Scope, environment: dict[str, str]) -> None:
    """Start the sync, but only for a vault that was synced by hand before.

    Any clone has a remote, meant for this or not.
    """
    if scope.settings["sync.auto"] and os.path.exists(scope.home.sync_outcome(scope.vault)):
        with contextlib.suppress(RecallError, OSError):
            posix.start_unattended([*RECALL, "sync", "git", "--vault", scope.vault], environment)
