"""What a transcript reader provides, and the helpers that readers share. Everything is opened read-only."""

import contextlib
import functools
import glob
import hashlib
import json
import os
import re
import sqlite3
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import IO, Any, NamedTuple
from urllib.parse import quote, unquote

import msgspec

from recall.adapters._base.changes import changes_in
from recall.adapters._base.dialogs import asked_in
from recall.adapters._base.events import text_in
from recall.adapters._base.records import Action, Outcome, Record, TranscriptHeader
from recall.core._lean.errors import InvalidInput
from recall.core._times import seconds as seconds

MOST_BYTES = 64 << 20  # in one line, or in a file that is one JSON value
SQLITE_MAGIC = b"SQLite format 3\0"
_BARE_COMMAND = re.compile(r"/[\w:-]+")
_decode = msgspec.json.Decoder().decode


Table = dict[str, Any]  # an object or a row in an agent's own format: any key may be missing or of any type


class Places(NamedTuple):
    """Where to look for transcripts."""

    environment: Mapping[str, str]
    projects: tuple[str, ...] = ()  # folders known to have been worked in

    def home(self, *path: str) -> str:
        return os.path.join(self.environment.get("HOME") or os.path.expanduser("~"), *path)

    def folder(self, variable: str, *default: str) -> str:
        """Return the variable's value, else a path in the home."""
        return os.path.expanduser(self.environment.get(variable, "")) or self.home(*default)

    def app_config(self) -> str:
        """Return the folder in which editors keep their data."""
        if sys.platform == "darwin":
            return self.home("Library", "Application Support")
        return self.folder("XDG_CONFIG_HOME", ".config")


class Source(NamedTuple):
    """The unit that is read again when it changes: a file, or one session in a database."""

    path: str
    part: str
    stamp: str  # differs whenever the content does
    modified: float


@dataclass
class Tally:
    """Counts what a reader could not understand."""

    skipped: int = 0  # records that were malformed or of an unknown type


def whole_file(path: str) -> list[Source]:
    """Return a file as its one source, stamped with its time and size."""
    info = os.stat(path)
    return [Source(path, "", f"{info.st_mtime_ns} {info.st_size}", info.st_mtime)]


@dataclass(frozen=True)
class Reader:
    """How to find, recognise and read one agent's transcripts."""

    title: str
    find: Callable[[Places], Iterable[str]]  # the files in the agent's usual places
    # Whether a file is this agent's, from its path and its first 64 KB. It may be under any name.
    recognises: Callable[[str, bytes], bool]
    # One or more sessions, each followed by its records in order. Streams, where the format allows.
    read: Callable[[Source, Tally], Iterator[TranscriptHeader | Record]]
    sources: Callable[[str], Iterable[Source]] = whole_file
    retention: Callable[[Places], str] = lambda _: "deletes nothing by itself, as far as is known"
    revision: int = 0  # Raise it when the reader gets more right, and existing transcripts are read again.


def files(folder: str, *patterns: str) -> list[str]:
    found = (glob.glob(os.path.join(glob.escape(folder), pattern), recursive=True) for pattern in patterns)
    return sorted(path for paths in found for path in paths if os.path.isfile(path))


def head_of(path: str) -> bytes:
    """Return enough of a file's start to tell its format."""
    with open(path, "rb") as file:
        return file.read(100)


def parsed(data: object) -> Any:
    """Return the value in JSON text or bytes, or None for anything else."""
    if not isinstance(data, (bytes, str)):
        return None
    try:
        return _decode(data)
    except (ValueError, RecursionError):
        # The standard library also takes a BOM, NaN and half a surrogate pair.
        with contextlib.suppress(ValueError, RecursionError):
            return json.loads(data.decode("utf-8-sig", "replace") if isinstance(data, bytes) else data)
    return None


def json_lines(source: str | IO[bytes], tally: Tally) -> Iterator[Table]:
    """Yield each line that is a JSON object.

    A half-written last line is left for the next run.
    """
    with open(source, "rb", buffering=1 << 20) if isinstance(source, str) else source as file:
        while line := file.readline(MOST_BYTES):
            if len(line) == MOST_BYTES:
                while line and not line.endswith(b"\n"):
                    line = file.readline(1 << 20)
                tally.skipped += 1
            elif isinstance(value := parsed(line), dict):
                del line  # it may be huge
                yield value
            elif line.endswith(b"\n") and line.strip():
                tally.skipped += 1


def json_file(path: str) -> Any:
    """Return a JSON file's value, or None if it is missing or does not parse.

    It may not parse while it is being rewritten.
    """
    try:
        with open(path, "rb") as file:
            data = file.read(MOST_BYTES + 1)
    except FileNotFoundError:
        return None
    if len(data) > MOST_BYTES:
        raise InvalidInput(f"it is one JSON value of more than {MOST_BYTES >> 20} MB")
    return parsed(data)


def listed_in(index: str, key: str, name: str) -> Table:
    """Return the entry whose `key` is `name` in a JSON file that lists sessions, or an empty one."""
    return _by_key(index, key, os.path.getmtime(index)).get(name, {}) if os.path.isfile(index) else {}


@functools.lru_cache(maxsize=2)
def _by_key(index: str, key: str, _as_of: float) -> dict[str, Table]:
    return {text_in(entry, key): entry for entry in tables_in(json_file(index))}


@contextlib.contextmanager
def database(path: str) -> Iterator[sqlite3.Connection]:
    """Open an agent's SQLite database read-only, with rows by column name.

    With no log beside it, it is opened so that SQLite creates no file there.
    """
    mode = (
        "mode=ro"
        if any(os.path.exists(path + log) for log in ("-wal", "-journal"))
        else "mode=ro&immutable=1"
    )
    with contextlib.closing(sqlite3.connect(f"file:{quote(path)}?{mode}", uri=True, timeout=5)) as connection:
        connection.row_factory = sqlite3.Row
        connection.text_factory = lambda data: data.decode("utf-8", "replace")
        yield connection


def columns_of(connection: sqlite3.Connection, table: str) -> set[str]:
    """Return the names of a table's columns, or none if there is no such table."""
    return {row["name"] for row in connection.execute(f"PRAGMA table_info({table})")}


def rows_if_any(path: str, query: str, *values: str) -> list[Table]:
    """Return a query's rows, or none if the database is missing, unreadable or lacks the table."""
    if os.path.isfile(path):
        with contextlib.suppress(sqlite3.Error, UnicodeError), database(path) as connection:
            return [dict(row) for row in connection.execute(query, values)]
    return []


def table_in(table: object, *keys: str) -> Table:
    """Return the object at a path of keys, or an empty one."""
    for key in keys:
        table = table.get(key) if isinstance(table, dict) else None
    return table if isinstance(table, dict) else {}


def tables_in(table: object, *keys: str) -> list[Table]:
    """Return the objects in the list at a path of keys."""
    items = table_in(table, *keys[:-1]).get(keys[-1]) if keys else table
    return [item for item in items if isinstance(item, dict)] if isinstance(items, list) else []


def count_in(table: object, *keys: str) -> int:
    """Return the count at a path of keys, or 0 if there is no plausible one."""
    for key in keys:
        table = table.get(key) if isinstance(table, dict) else None
    return int(table) if isinstance(table, (int, float)) and 0 <= table < 1e12 else 0


def digest(*parts: object) -> str:
    """Return a stable id for something that has none."""
    return hashlib.blake2b(ascii(parts).encode(), digest_size=16).hexdigest()


def local_path(place: str) -> str:
    """Return a path, from a path or a `file://` URI."""
    return unquote(place.removeprefix("file://")) if place.startswith("file://") else place


def plan_lines(items: object, text_key: str) -> str:
    """Return a to-do list, as the `command` of a `plan` record."""
    done = ("completed", "done", "cancelled")
    return "\n".join(
        f"[{'x' if i.get('status') in done else ' '}] {text_in(i, text_key)}" for i in tables_in(items)
    )


def unless_command(typed: str) -> str:
    """Return what was typed, stripped, or nothing if it is only a slash command's name."""
    typed = typed.strip()
    return "" if _BARE_COMMAND.fullmatch(typed) else typed


def tool_call(name: str, action: Action, arguments: object, call_id: str = "") -> Record:
    """Return the record for a call, with what it runs or asks, and its changes if it edits."""
    command = text_in(arguments, "command") if action == "run" else "" if action else asked_in(arguments)
    changes = changes_in(arguments) if action == "edit" else ()
    return Record("tool", id=call_id, tool=name, action=action, command=command, changes=changes)


def settle(call: Record, output: str, outcome: Outcome, *, keep_refusal: bool = True) -> Record:
    """Give a call its outcome, and its output if it is a command or went wrong."""
    went_wrong = outcome == "failed" or (keep_refusal and outcome == "refused")
    call.outcome = outcome
    call.text = output if call.action == "run" or went_wrong else ""
    return call


def usage_in(counts: object, model: str, *keys: str) -> list[Record]:
    """Return one usage record, or none if every count is zero.

    `keys` name the input, the output, the cache reads and the cache writes.
    """
    record = Record("usage", model=model)
    numbers = [count_in(counts, key) for key in keys]
    record.input_tokens, record.output_tokens, record.cache_read_tokens, record.cache_write_tokens = numbers
    return [record] if any(numbers) else []
