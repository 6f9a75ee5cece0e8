"""Keep the store of a project's docs up to date with their files."""

import contextlib
import glob
import json
import os

from recall.core._lean import fileio
from recall.core._lean.errors import RecallError, StorageFailed
from recall.core._lean.scope import Scope
from recall.core._locks import locked
from recall.vault._mined.docs_store import Sources, basis, reading, recorded, store_path


def refresh(scope: Scope) -> None:
    """Bring the store up to date, if this project was ever mined. It never fails its caller."""
    with contextlib.suppress(RecallError, OSError):
        fresh_store(scope)


def rebuild(scope: Scope) -> None:
    """Other projects' stores are only dropped. Each is made again when it is next used."""
    for store in glob.glob(os.path.join(glob.escape(os.path.dirname(store_path(scope))), "*.db")):
        with locked(store + ".lock", timeout=30):
            for suffix in ("", "-journal"):
                fileio.remove(store + suffix)
    fresh_store(scope)


def fresh_store(scope: Scope) -> str:
    """The path of the store, up to date. Empty when this project was never mined."""
    if (sources := recorded(scope)) is None:
        return ""
    if not _is_fresh(scope, sources):
        from recall.vault._mined.mining import (
            update,  # pathspec is slow to import, and most runs find no change
        )

        update(scope)
    return store_path(scope)


def _is_fresh(scope: Scope, sources: Sources) -> bool:
    """A new file changes its folder, so a look at what the last walk saw is as good as another walk."""
    try:
        with reading(store_path(scope)) as database:
            row = database.execute("SELECT watched FROM walk WHERE basis = ?", [basis(scope, sources)])
            found = row.fetchone()
    except StorageFailed:
        return False
    return bool(found) and all(
        str(fileio.signature(path)) == stamp for path, stamp in json.loads(found[0]).items()
    )
