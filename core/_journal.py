"""The record of live wraps and of what they wrote outside recall's own storage.

An entry is saved before its file is written, so nothing can be left unrecorded. The last owner to leave
removes recall's files, and the folders that it made for them, and nothing else. A wrap is alive for as
long as it holds its lock file: unlike a pid, that cannot be reused or misread from another namespace.
"""

import contextlib
import os
import time
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from recall.core import _files
from recall.core._errors import Precondition, StorageFailed
from recall.core._paths import Home, is_within, short_hash

_FORMAT = 1
_TAG = "recall"


class Journal:
    def __init__(self, home: Home) -> None:
        self.path = os.path.join(home.state, "journal.json")
        self._locks = os.path.join(home.state, "wraps")

    def live_wraps(self) -> list[dict[str, Any]]:
        return [wrap for owner, wrap in self._load()["wraps"].items() if self._alive(owner)]

    def leftovers(self) -> list[str]:
        """Files that no live wrap owns."""
        files = self._load()["files"]
        return [path for path, entry in files.items() if not any(map(self._alive, entry["owners"]))]

    def clear(self) -> dict[str, list[str]]:
        """Remove what dead wraps left. Returns the paths `removed`, and the edited ones `kept`."""
        with self._editing() as record:
            return self._sweep(record)

    def join(self, wrap: dict[str, Any], files: Mapping[str, str], folders: Sequence[str]) -> _files.Lock:
        """Record a live wrap and write its files. `folders` are those that the agent will make for recall."""
        owner = os.urandom(8).hex()
        with self._editing() as record:
            self._sweep(record)
            # Taken under the journal's lock, or another wrap's sweep could delete the file first.
            alive = _files.Lock(os.path.join(self._locks, owner)).__enter__()
            try:
                started = time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime())
                record["wraps"][owner] = {**wrap, "pid": os.getpid(), "started": started}
                self._claim(record, owner, files, folders)
            except BaseException:
                alive.__exit__()
                self._sweep(record)
                raise
        return alive

    def leave(self, alive: _files.Lock) -> None:
        alive.__exit__()
        self.clear()

    def _claim(
        self, record: dict[str, Any], owner: str, files: Mapping[str, str], folders: Sequence[str]
    ) -> None:
        to_write = {}
        for path, text in files.items():
            data, present = text.encode("utf-8", "surrogateescape"), _files.read_bytes(path)
            if path not in record["files"] and present not in (None, data):
                raise Precondition(f"{path} is in the way and is not recall's (move it)")
            entry = record["files"].setdefault(path, {"hashes": [], "owners": []})
            entry["owners"].append(owner)
            if present is None or (present != data and short_hash(present) in entry["hashes"]):
                to_write[path] = data
            entry["hashes"] = sorted({*entry["hashes"], short_hash(data)})
        for folder in [*map(os.path.dirname, files), *folders]:
            while not os.path.lexists(folder) or folder in record["folders"]:
                record["folders"].setdefault(folder, []).append(owner)
                folder = os.path.dirname(folder)
        self._save(record)
        for path, data in to_write.items():
            _files.write_atomic(path, data, durable=False, tag=_TAG)

    def _sweep(self, record: dict[str, Any]) -> dict[str, list[str]]:
        record["wraps"] = live = {owner: w for owner, w in record["wraps"].items() if self._alive(owner)}
        for owner in set(os.listdir(self._locks)) - set(live):
            if not self._alive(owner):
                _files.remove(os.path.join(self._locks, owner))
        removed, kept = [], []
        for path, entry in list(record["files"].items()):
            entry["owners"] = [owner for owner in entry["owners"] if owner in live]
            if entry["owners"]:
                continue
            if _take_back(path, entry["hashes"]):
                del record["files"][path]
                removed.append(path)
            else:
                kept.append(path)
        for folder in sorted(record["folders"], reverse=True):
            record["folders"][folder] = [owner for owner in record["folders"][folder] if owner in live]
            if not record["folders"][folder] and not any(is_within(path, folder) for path in record["files"]):
                with contextlib.suppress(OSError):  # not empty: someone else has a use for it now
                    os.rmdir(folder)
                del record["folders"][folder]
        return {"removed": removed, "kept": kept}

    def _alive(self, owner: str) -> bool:
        return _files.is_locked(os.path.join(self._locks, owner))

    def _load(self) -> dict[str, Any]:
        return {"wraps": {}, "files": {}, "folders": {}, **_files.read_record(self.path, _FORMAT)}

    def _save(self, record: dict[str, Any]) -> None:
        _files.write_record(self.path, _FORMAT, record)
        self._saved = repr(record)

    @contextlib.contextmanager
    def _editing(self) -> Iterator[dict[str, Any]]:
        _files.make_private_folder(self._locks)
        with _files.Lock(self.path + ".lock", patience=5):
            try:
                record = self._load()
            except StorageFailed:
                # Starting afresh is safe: a file that is identical to ours is adopted by the next claim.
                os.replace(self.path, self.path + ".damaged")
                record = self._load()
            self._saved = repr(record)
            try:
                yield record
            finally:
                if repr(record) != self._saved:
                    self._save(record)


def _take_back(path: str, hashes: list[str]) -> bool:
    """Remove a file unless someone changed it. True when it is gone."""
    try:
        _files.remove(_files.scratch_name(path, _TAG))
        present = _files.read_bytes(path)
        # An empty file is what a power cut leaves of a write that was not yet on disk.
        if present and short_hash(present) not in hashes:
            return False
        _files.remove(path)
    except OSError:
        return False
    return True
