"""Read the files that conditions name, and never one outside the project."""

from __future__ import annotations

import os

_MOST_BYTES = 8 << 20


class Undecided(Exception):
    """Its message completes "cannot be checked: ..." and holds nothing from a file."""


def inside(root: str, name: str) -> str:
    if not os.path.isdir(root):
        raise Undecided("the project's folder is not here")
    base = os.path.realpath(root)
    path = os.path.realpath(os.path.join(base, name))
    if os.path.commonpath([base, path]) != base:
        raise Undecided("it lies outside the project")
    return path


def exists(root: str, name: str) -> bool:
    return os.path.exists(inside(root, name))


def read(root: str, name: str) -> bytes | None:
    path = inside(root, name)
    if not os.path.exists(path):
        return None
    # A pipe would block the prompt, and so would a huge file.
    if not os.path.isfile(path) or os.path.getsize(path) > _MOST_BYTES:
        raise Undecided(f"it is not a plain file of at most {_MOST_BYTES >> 20} MB")
    with open(path, "rb") as file:
        return file.read()


def digest_of(root: str, name: str) -> str | None:
    import hashlib

    data = read(root, name)
    # Git may check the same file out with other line endings.
    return None if data is None else hashlib.sha256(data.replace(b"\r\n", b"\n")).hexdigest()
