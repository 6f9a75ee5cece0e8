"""Start a download from Drive behind a session.

Wrap never waits for it, and doctor reports on it.
"""

import contextlib
import os

from recall.core._journal.journal import Journal
from recall.core._lean.errors import RecallError
from recall.core._lean.scope import Scope
from recall.core._system import posix
from recall.launcher._launch.launches import RECALL


def start(scope: Scope, journal: Journal, folder: str) -> None:
    """Start the download, unless another live wrap of this vault came first.

    The journal lists wraps in the order of joining, so of two that start together just one is first.
    """
    with contextlib.suppress(RecallError, OSError):
        owners = [wrap["pid"] for wrap in journal.live_wraps() if wrap["vault"] == scope.vault]
        if owners[:1] == [os.getpid()]:
            command = ["sync", "download", "--background", f"--folder={folder}", "--vault", scope.vault]
            # Not the agent's environment: it is whoever ran wrap that chose the folder.
            posix.start_unattended([*RECALL, *command], os.environ)
