"""Which sessions belong to a vault. Vaults never mix, so nothing else may feed its pages or profiles.

A session belongs to the vault that its wrap named outright, else to the one that its folder is given.
"""

import os
import sqlite3

from recall.core import _files
from recall.core._locate import configured_vault
from recall.core._paths import short_hash
from recall.core._project import Project
from recall.core._scope import NAMED_OUTRIGHT, Scope, named_vault_record
from recall.extraction._filters import Filter

_ANYWHERE = Filter()


def parts_of(database: sqlite3.Connection, scope: Scope, where: Filter = _ANYWHERE) -> list[int]:
    """Values of `parts.part`. Each project that `where` leaves in has its settings loaded."""
    by_place: dict[tuple[str, str, str], bool] = {}
    own, found = short_hash(scope.vault).encode(), []
    query = f"SELECT part, agent, session, project, root, folder FROM parts WHERE {where.parts}"
    for row in database.execute(query, where.values):
        named = _files.read_bytes(named_vault_record(scope.home, row["agent"], row["session"]))
        if (place := (row["project"], row["root"], row["folder"])) not in by_place:
            by_place[place] = _is_served(scope, *place)
        if named == own if named else by_place[place]:
            found.append(row["part"])
    return found


def _is_served(scope: Scope, project: str, root: str, folder: str) -> bool:
    if scope.chosen_by in NAMED_OUTRIGHT and project in (scope.project, scope.root):
        return True
    # A linked worktree has the bindings of its main checkout, which its `.git` file leads to.
    link = os.path.join(root, ".git")
    target = os.fsdecode(_files.read_bytes(link) or b"") if os.path.isfile(link) else ""
    main = target.removeprefix("gitdir: ").rpartition("/.git/worktrees/")[0]
    place = Project(project, root or os.sep, os.path.normpath(os.path.join(root, main)) if main else root)
    return configured_vault(scope.home, folder or os.sep, place) == scope.vault
