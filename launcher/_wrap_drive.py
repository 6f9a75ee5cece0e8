"""The download from Drive that wrap starts behind a session. Wrap never waits; doctor reports on it."""

import contextlib
import os

from recall.core import _posix
from recall.core._errors import RecallError
from recall.core._journal import Journal
from recall.core._scope import Scope
from recall.launcher._launches import RECALL


def start(scope: Scope, journal: Journal, folder: str) -> None:
    """The journal lists wraps in the order of joining, so of two that start together just one is first."""
    with contextlib.suppress(RecallError, OSError):
        owners = [wrap["pid"] for wrap in journal.live_wraps() if wrap["vault"] == scope.vault]
        if owners[:1] == [os.getpid()]:
            command = ["sync", "download", "--background", f"--folder={folder}", "--vault", scope.vault]
            # Not the agent's environment: it is whoever ran wrap that chose the folder.
            _posix.start_unattended([*RECALL, *command], os.environ)
