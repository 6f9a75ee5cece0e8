"""A file of someone else's, read once, edited in memory, and saved in the encoding that it had."""

import codecs
import os
from typing import Any

from recall.core._journal.edits.entry import Entry, Traces
from recall.core._lean import fileio
from recall.core._lean.errors import Precondition

_MARKS = {codecs.BOM_UTF8: "utf-8", codecs.BOM_UTF16_LE: "utf-16-le", codecs.BOM_UTF16_BE: "utf-16-be"}


class SharedFile:
    def __init__(self, path: str, traces: Traces) -> None:
        self.path, self.traces = path, traces
        data = fileio.read_bytes(path)
        self.exists = data is not None
        self._mark = next((mark for mark in _MARKS if (data or b"").startswith(mark)), b"")
        self._codec = _MARKS.get(self._mark, "utf-8"), "surrogateescape"
        try:
            self.text = self._read = (data or b"")[len(self._mark) :].decode(*self._codec)
        except UnicodeError as error:
            raise self._refusal(error) from None

    @property
    def is_changed(self) -> bool:
        return self.text != self._read

    def has(self, entry: Entry) -> bool:
        return bool(self._do("has", entry))

    def put(self, entry: Entry) -> None:
        if not self.exists and not self.text and self.path.endswith((".json", ".jsonc")):
            self.text = "\n"  # which will follow the braces
        self.text = self._do("put", entry, self.traces)

    def take(self, entry: Entry) -> None:
        self.text = self._do("take", entry, self.traces)

    def save(self, tag: str) -> None:
        # A config may come to hold keys. Text is for the user's colleagues as well.
        mode = 0o600 if self.path.endswith((".json", ".jsonc", ".toml")) else 0o666
        fileio.write_atomic(self.path, self._mark + self.text.encode(*self._codec), mode=mode, tag=tag)

    def _do(self, action: str, entry: Entry, *more: Traces) -> Any:
        # By the entry's own path, since a symlink's target may have any name.
        form = "toml" if os.path.splitext(entry.path)[1] == ".toml" else "json"
        form = "text" if entry.kind in ("block", "line") else form
        editor = __import__(f"recall.core._journal.edits.in_{form}", fromlist=["_"])
        try:
            return getattr(editor, action)(self.text, entry, *more)
        except (ValueError, RecursionError) as error:
            raise self._refusal(error) from None

    def _refusal(self, error: Exception) -> Precondition:
        return Precondition(f"{self.path} was left untouched: {error}. Correct it by hand")
