"""Report how the last sync went, since one that wrap starts has nobody to tell."""

from collections.abc import Iterator

from recall.actions._upkeep import syncing
from recall.core._lean.scope import Scope
from recall.launcher._doctor.check import Check


def check_sync(scope: Scope) -> Iterator[Check]:
    last = syncing.last_outcome(scope)
    if scope.settings["sync.auto"] and not last:
        message = "sync.auto is on, but this vault was never synced"
        yield Check("sync", "warn", message, "Run `recall sync git --remote URL` once.")
    elif last.get("error"):
        yield Check("sync", "fail", f"at {last['time']}: {last['error']}", "Run `recall sync git`.")
    elif last.get("held_back"):
        message = f"held back for a secret: {', '.join(last['held_back'][:10])}"
        yield Check("sync", "warn", message, "Take the secret out, then run `recall sync git`.")
    elif last:
        yield Check("sync", "ok", f"last synced at {last['time']}")
