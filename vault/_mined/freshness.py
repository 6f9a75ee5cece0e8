"""Keep the store of a project's docs up to date with their files."""

import contextlib
import glob
import json
import os

from recall.core._lean import fileio
from recall.core._lean.errors import RecallError, StorageFailed
from recall.core._lean.scope import Scope
from recall.core._locks import locked
from recall.vault._mined.docs_store import Sources, basis, cache, reading, recorded, store_path


def refresh(scope: Scope) -> None:
    """Bring the store up to date, if this project was ever mined. It never fails its caller."""
    with contextlib.suppress(RecallError, OSError):
        fresh_store(scope)


def rebuild(scope: Scope) -> None:
    """Make this project's store again, and drop the others, which are made when they are next used."""
    for store in glob.glob(os.path.join(glob.escape(os.path.dirname(store_path(scope))), "*.db")):
        with locked(store + ".lock", timeout=30):
            cache(store).discard()
    fresh_store(scope)


def fresh_store(scope: Scope) -> str:
    """Return the path of the store, up to date. Empty when this project was never mined."""
    if (sources := recorded(scope)) is None:
        return ""
    if not _is_fresh(scope, sources):
        from recall.vault._mined.mining import (
            update,  # pathspec is slow to import, and most runs find no change
        )

        update(scope)
    return store_path(scope)


def _is_fresh(scope: Scope, sources: Sources) -> bool:
    """Say whether all that the last walk saw is unchanged. A new file shows, since it changes its folder."""
    try:
        with reading(store_path(scope)) as database:
            row = database.execute("SELECT watched FROM walk WHERE basis = ?", [basis(scope, sources)])
            found = row.fetchone()
    except StorageFailed:
        return False
    return bool(found) and all(
        str(fileio.signature(path)) == stamp for path, stamp in json.loads(found[0]).items()
    )
