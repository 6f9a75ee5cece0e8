"""Files that someone committed beside the pages, such as pictures. They travel as committed, unmerged."""

import os

from recall.core import _files
from recall.core._errors import Precondition
from recall.sync._git.repository import Entry, Repository, Tree


def is_writable(vault: str, path: str) -> bool:
    """A remote's path may not climb out of the vault, enter `.git`, or lead through a symlink."""
    parts = path.split("/")
    place = os.path.join(vault, path)
    is_plain = not any(part.lower().rstrip(". ") in ("", ".git", "git~1") for part in parts)
    is_free = not os.path.isdir(place) and not any(
        os.path.isfile(os.path.join(vault, *parts[:depth])) for depth in range(1, len(parts))
    )
    return is_plain and is_free and os.path.realpath(place) == place


def reconcile(repository: Repository, base: Tree, ours: Tree, theirs: Tree) -> dict[str, Entry | None]:
    """Writes what the remote changed. Returns what our own commits changed."""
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
        is_edited = path in files and _files.read_bytes(place) not in (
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
            _files.remove(place)
        else:
            _files.write_atomic(place, data, mode=0o777 if theirs[path].mode == "100755" else 0o666)
    return {path: ours.get(path) for path in changed if path not in incoming}
