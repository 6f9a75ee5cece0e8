"""Files that someone committed beside the pages, such as pictures. They travel as committed, unmerged."""

import os

from recall.core._lean import fileio
from recall.core._lean.errors import Precondition
from recall.sync._git.repository import Entry, Repository, Tree
from recall.sync._synced_files import is_writable


def reconcile(repository: Repository, base: Tree, ours: Tree, theirs: Tree) -> dict[str, Entry | None]:
    """Write what the remote changed, and return what our own commits changed."""
    changed = [path for path in sorted({*base, *ours, *theirs}) if ours.get(path) != theirs.get(path)]
    incoming = [path for path in changed if theirs.get(path) != base.get(path)]
    files = [
        path
        for path in incoming
        if is_writable(repository.vault, path)
        and all(tree[path].mode.startswith("100") for tree in (ours, theirs) if path in tree)
    ]
    blobs = repository.contents(tree[path].blob for path in files for tree in (ours, theirs) if path in tree)

    def content(tree: Tree, path: str) -> bytes | None:
        return blobs[tree[path].blob] if path in tree else None

    for path in incoming:
        place = os.path.join(repository.vault, path)
        is_edited = path in files and fileio.read_bytes(place) not in (
            content(ours, path),
            content(theirs, path),
        )
        if is_edited or ours.get(path) != base.get(path):
            raise Precondition(
                f"{place} is no page, and differs here and on the remote. Nothing was changed. "
                "Move it aside or merge it with git, then sync again."
            )
    for path in files:
        place = os.path.join(repository.vault, path)
        if (data := content(theirs, path)) is None:
            fileio.remove(place)
        else:
            fileio.write_atomic(place, data, mode=0o777 if theirs[path].mode == "100755" else 0o666)
    return {path: ours.get(path) for path in changed if path not in incoming}
