"""Atomic writes, locks and change signatures. The hook imports this, so it stays light."""

from __future__ import annotations

import os
import time

from recall.core._lean import quick_json
from recall.core._lean.errors import Precondition, StorageFailed
from recall.core._system import posix

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Mapping
    from typing import Any

Signature = tuple[int, int, int]


def signature(path: str) -> Signature | None:
    """Return what changes whenever the file does, or None when it is gone. ctime catches a restored mtime."""
    try:
        info = os.stat(path)
    except OSError:
        return None
    return info.st_mtime_ns, info.st_ctime_ns, info.st_size


def read_bytes(path: str) -> bytes | None:
    """Return the file's content, or None when there is no such file."""
    try:
        with open(path, "rb") as file:
            return file.read()
    except (FileNotFoundError, NotADirectoryError):
        return None


def make_private_folder(path: str) -> None:
    """Make a folder as makedirs does, but give mode 0700 to every folder that has to be created."""
    if not path or os.path.isdir(path):
        return
    make_private_folder(os.path.dirname(path))
    os.makedirs(path, 0o700, exist_ok=True)


def open_private(path: str, flags: int) -> int:
    try:
        return os.open(path, flags | os.O_CREAT, 0o600)
    except FileNotFoundError:
        make_private_folder(os.path.dirname(path))
        return os.open(path, flags | os.O_CREAT, 0o600)


def scratch_name(path: str, tag: str) -> str:
    folder, name = os.path.split(path)
    return os.path.join(folder, f".{name}.{tag}.tmp")


def write_atomic(
    path: str, data: bytes | Iterable[bytes], *, mode: int = 0o600, durable: bool = True, tag: str = ""
) -> None:
    """Replace the file in one step. A symlink is written through and an existing mode is kept.

    A writer that holds a lock passes a fixed `tag`, so that a scratch file left by a kill can be found.
    """
    path = os.path.realpath(path)
    make_private_folder(os.path.dirname(path))
    scratch = scratch_name(path, tag or f"{os.getpid()}-{os.urandom(3).hex()}")
    try:
        with open(os.open(scratch, os.O_WRONLY | os.O_CREAT | os.O_TRUNC, mode), "wb") as file:
            file.writelines([data] if isinstance(data, bytes) else data)
            if durable:
                file.flush()
                os.fsync(file.fileno())
        if os.path.exists(path):
            os.chmod(scratch, os.stat(path).st_mode & 0o7777)
        os.replace(scratch, path)
    except BaseException:
        remove(scratch)
        raise


def remove(path: str) -> None:
    try:
        os.unlink(path)
    except (FileNotFoundError, NotADirectoryError):
        pass


def read_record(path: str, version: int) -> dict[str, Any]:
    """Return a versioned JSON file of recall's own. Empty when it does not exist yet."""
    data = read_bytes(path)
    if data is None:
        return {}
    try:
        record: dict[str, Any] = quick_json.loads(data)
        newer = record["version"] > version
    except (ValueError, KeyError, TypeError) as error:
        raise StorageFailed(f"{path} is damaged ({error}). Restore it, or move it away.") from None
    if newer:
        raise Precondition(f"{path} was written by a newer recall. Upgrade recall.")
    return record


def write_record(path: str, version: int, record: Mapping[str, object]) -> None:
    write_atomic(path, (quick_json.dumps({**record, "version": version}) + "\n").encode())


def held_by_another(path: str) -> StorageFailed:
    return StorageFailed(f"Another recall process holds {path}. Try again when it is done.")


class Lock:
    """An exclusive lock on a file, which the system releases however its holder ends.

    It is for what a prompt, a search or an agent's start waits for. All else takes `_locks.locked`.
    """

    def __init__(self, path: str, timeout: float = 10.0) -> None:
        self.path = path
        self.timeout = timeout
        self.descriptor = -1

    def __enter__(self) -> Lock:
        self.descriptor = open_private(self.path, os.O_RDWR)
        deadline = time.monotonic() + self.timeout
        while not posix.try_lock(self.descriptor):
            if time.monotonic() >= deadline:
                os.close(self.descriptor)
                raise held_by_another(self.path)
            time.sleep(0.005)
        return self

    def __exit__(self, *_: object) -> None:
        os.close(self.descriptor)


def is_locked(path: str) -> bool:
    try:
        descriptor = os.open(path, os.O_RDONLY)
    except FileNotFoundError:
        return False
    try:
        return not posix.try_lock(descriptor, shared=True)
    finally:
        os.close(descriptor)
