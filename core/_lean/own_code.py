"""Notice that recall's own code has changed, so that no cache outlives the code that filled it."""

from __future__ import annotations

import os
from zlib import crc32

_ROOT = os.path.realpath(__file__).rsplit(os.sep, 3)[0]
_known: dict[str, int] = {}


def code_stamp(*packages: str) -> int:
    """Return a number, positive and of 31 bits, that changes with any file of these top-level packages."""
    for package in packages:
        if package not in _known:
            _known[package] = _digest(os.path.join(_ROOT, package))
    return crc32(repr([_known[package] for package in packages]).encode()) >> 1 or 1


def _digest(folder: str) -> int:
    total = 0  # a sum, since a folder is listed in no fixed order
    with os.scandir(folder) as entries:
        for entry in entries:
            if not entry.is_dir():
                info = entry.stat()
                total += hash((info.st_mtime_ns, info.st_ctime_ns, info.st_size))
            elif entry.name != "__pycache__":
                total += _digest(entry.path)
    return total
