"""The archive: one gzip file of JSON lines for each session, a header and then its redacted records.

It is the only truth about history. A file is replaced in one step, so a kill leaves the old or the new.
"""

import contextlib
import gzip
import heapq
import itertools
import os
import tempfile
import zlib
from collections.abc import Callable, Iterable, Iterator

import msgspec

from recall.adapters._base.records import Change, Record
from recall.core._lean import fileio
from recall.core._lean.errors import Precondition, StorageFailed
from recall.core._lean.paths import Home, short_hash
from recall.core._locks import locked
from recall.extraction._store.retention import session_hash

_FORMAT = 1
_SUFFIX = ".jsonl.gz"
_ADDED_LATER = ("changes", "command", "text", "hour_write_tokens", "is_sum")  # see `_fill_in`
_encode = msgspec.json.Encoder().encode
_decode_lines = msgspec.json.Decoder(Record).decode_lines


class Header(msgspec.Struct):
    agent: str
    session: str
    part: str = ""  # a subagent's id
    project: str = ""
    root: str = ""  # the project's working tree
    folder: str = ""
    title: str = ""
    forked_from: str = ""
    source: str = ""
    opened: float = 0.0  # when the file was begun, if it says: for a fork, later than its first record
    started: float = 0.0
    ended: float = 0.0
    version: int = _FORMAT
    is_headless: bool = False
    has_failures_marked: bool = False  # earlier releases archived a failure with exit code 0 as passed

    @property
    def name(self) -> str:
        return f"{session_hash(self.agent, self.session)}-{short_hash(self.part)[:12]}{_SUFFIX}"


def folder_of(home: Home) -> str:
    return os.path.join(home.history, "archive")


def stamps(home: Home) -> dict[str, str]:
    """Return every file's name, with what changes when it does."""
    folder = folder_of(home)
    names = os.listdir(folder) if os.path.isdir(folder) else []
    return {name: stamp(home, name) for name in names if name.endswith(_SUFFIX)}


def stamp(home: Home, name: str) -> str:
    return str(fileio.signature(os.path.join(folder_of(home), name)))


@contextlib.contextmanager
def reading(home: Home, name: str) -> Iterator[tuple[Header, Iterator[Record]]]:
    path = os.path.join(folder_of(home), name)
    try:
        with gzip.open(path, "rb") as file:
            first = file.readline()
            if msgspec.json.decode(first)["version"] > _FORMAT:
                raise Precondition(f"{path} was written by a newer recall. Upgrade recall.")
            yield msgspec.json.decode(first, type=Header), _records_in(file)
    except (gzip.BadGzipFile, EOFError, zlib.error, msgspec.DecodeError) as error:
        raise StorageFailed(f"{path} is damaged ({error}). Restore it from a backup, or delete it.") from None


def _records_in(file: gzip.GzipFile) -> Iterator[Record]:
    while lines := file.read(1 << 20) + file.readline():
        yield from _decode_lines(lines)


class Draft:
    """A session's records, compressed as they come, so that its size does not matter."""

    def __init__(self, home: Home, records: Iterable[Record]) -> None:
        self._home = home
        self._spool = tempfile.SpooledTemporaryFile(16 << 20, dir=home.history)  # noqa: SIM115
        self.keys: set[str] = set()
        self.started = self.ended = 0.0
        packer = zlib.compressobj(1, wbits=31)
        lines = bytearray()
        for record in records:
            if record.key not in self.keys:
                self.keys.add(record.key)
                self.started = min(self.started or record.time, record.time)
                self.ended = max(self.ended, record.time)
                lines += _encode(record) + b"\n"
                if len(lines) > 1 << 20:  # zlib is quicker when no other work comes between
                    self._spool.write(packer.compress(lines))
                    lines.clear()
        self._spool.write(packer.compress(lines) + packer.flush())

    def records(self) -> Iterator[Record]:
        self._spool.seek(0)
        with self._spool, gzip.open(self._spool, "rb") as lines:
            yield from _records_in(lines)

    def chunks(self) -> Iterator[bytes]:
        with self._spool:
            self._spool.seek(0)
            yield from iter(lambda: self._spool.read(1 << 20), b"")


def save(home: Home, header: Header, draft: Draft) -> None:
    """Write a session's file. Records that its transcript has lost, as by compaction, are kept."""
    # Two files can hold one session. Locks are shared among names so that few are left lying about.
    with locked(os.path.join(home.state, "archive-locks", header.name[0]), timeout=600):
        with (
            contextlib.suppress(FileNotFoundError, StorageFailed),
            reading(home, header.name) as (old, records),
        ):
            old_changes: dict[str, tuple[Change, ...]] = {}  # by key, for every record
            lost = Draft(
                home, (record for record in _noting(records, old_changes) if record.key not in draft.keys)
            )
            if lost.keys and draft.keys <= old_changes.keys():  # an earlier copy of what is there
                _fill_in(home, old, draft)
                return
            if lost.keys:
                # The error that made an edit's changes worth keeping may be among what was lost.
                fresh = _with_changes(draft.records(), old_changes)
                header.has_failures_marked &= old.has_failures_marked
                draft = Draft(home, heapq.merge(lost.records(), fresh, key=lambda record: record.time))
            # The folder may be gone, or hold another repository. Only one that gained a remote moves.
            if old.project and not (os.path.isabs(old.project) and os.path.isdir(header.folder)):
                header.project, header.root, header.folder = old.project, old.root, old.folder
        _write(home, header, draft)


def _fill_in(home: Home, header: Header, draft: Draft) -> None:
    """Give a file's records what a shorter copy has and they lack, because an earlier release stored them."""
    fuller = {
        r.key: r
        for r in draft.records()
        if r.changes or r.kind in ("compaction", "usage") or (r.command and r.action != "run")
    }
    has_gained = False

    def filled(record: Record) -> Record:
        nonlocal has_gained
        for field in _ADDED_LATER if record.key in fuller else ():
            if not getattr(record, field) and (value := getattr(fuller[record.key], field)):
                setattr(record, field, value)
                has_gained = True
        return record

    with reading(home, header.name) as (_, records):
        whole = Draft(home, map(filled, records))
    if has_gained:
        _write(home, header, whole)


def _noting(records: Iterable[Record], changes: dict[str, tuple[Change, ...]]) -> Iterator[Record]:
    for record in records:
        changes[record.key] = record.changes
        yield record


def _with_changes(records: Iterable[Record], changes: dict[str, tuple[Change, ...]]) -> Iterator[Record]:
    for record in records:
        record.changes = record.changes or changes.get(record.key, ())
        yield record


def drop_records(home: Home, name: str, is_unwanted: Callable[[Record], bool]) -> bool:
    """Remove some of a file's records. Returns False, and changes nothing, when none would be left."""
    with reading(home, name) as (header, records):
        kept = itertools.filterfalse(is_unwanted, records)
        # Summaries, like the title, may sum up what is dropped.
        draft = Draft(
            home, (msgspec.structs.replace(r, text="") if r.kind == "compaction" else r for r in kept)
        )
    if draft.keys:
        header.title = ""
        _write(home, header, draft)
    return bool(draft.keys)


def replace(home: Home, header: Header, records: Iterable[Record]) -> None:
    """Write records whose transcript is not on this machine. The caller holds the history's lock."""
    header.version = _FORMAT
    _write(home, header, Draft(home, records), is_only_copy=True)


def _write(home: Home, header: Header, draft: Draft, *, is_only_copy: bool = False) -> None:
    header.started, header.ended = draft.started, draft.ended
    chunks = itertools.chain([gzip.compress(_encode(header) + b"\n", 1, mtime=0)], draft.chunks())
    path = os.path.join(folder_of(home), header.name)
    # A new file can be made again from its transcript; one that is replaced may hold the only copy.
    fileio.write_atomic(path, chunks, durable=is_only_copy or os.path.exists(path), tag="new")


def header_of(home: Home, name: str) -> Header | None:
    """Read a file's header. It is compressed apart from the records, so it outlasts damage to them."""
    with (
        contextlib.suppress(OSError, zlib.error, msgspec.DecodeError),
        open(os.path.join(folder_of(home), name), "rb") as file,
    ):
        return msgspec.json.decode(zlib.decompressobj(31).decompress(file.read(1 << 16)), type=Header)
    return None


def remove(home: Home, name: str) -> None:
    fileio.remove(os.path.join(folder_of(home), name))


def remove_scratch(home: Home) -> None:
    """Remove the scratch files that a killed run left."""
    fileio.make_private_folder(folder_of(home))
    for name in os.listdir(folder_of(home)):
        if name.endswith(".tmp"):
            remove(home, name)
