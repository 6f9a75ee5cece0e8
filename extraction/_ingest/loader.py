"""Put an archive file into the index, or take it out."""

import os
import sqlite3
from collections.abc import Iterable
from hashlib import blake2b
from typing import Any

from recall.adapters._base.records import Record, is_from_call
from recall.core import _fulltext
from recall.core._lean.paths import Home, is_within
from recall.core._lean.text import one_line
from recall.core._terminal_codes import without_codes
from recall.extraction._ingest.episodes import Episodes
from recall.extraction._ingest.normalise import mark_hidden_failure
from recall.extraction._query import vectors
from recall.extraction._signals.detector import Detector, id_of
from recall.extraction._store import archive, copies
from recall.extraction._store.archive import Header
from recall.extraction._store.index_db import NOT_MESSAGE, span

_LONGEST_PAUSE = 300  # seconds; a longer gap between two records is not time at work
_LONG_REPLY = 80
_BATCH = 2000


def load(database: sqlite3.Connection, home: Home, name: str) -> None:
    """Put an archive file into the index, in place of any earlier version."""
    stamp = archive.stamp(home, name)
    unload(database, name)
    try:
        with archive.reading(home, name) as (header, records):
            # Among sessions that share records, the first in this order is the original.
            rank = f"{header.started:017.3f} {bool(header.forked_from):d} {header.opened:017.3f} "
            rank += f"{header.ended:017.3f} {name}"
            about = [header.agent, header.session, header.part, header.project, header.root, header.folder]
            about += [header.title, header.forked_from, header.source]
            row = [name, stamp, *about, header.started, header.ended, rank]
            part = database.execute(
                f"INSERT INTO parts VALUES (NULL, {'?, ' * len(row)} NULL)", row
            ).lastrowid
            assert part
            _Rows(database, part, header).insert(records)
    except BaseException:
        if database.in_transaction:
            unload(database, name)
        raise
    if others := copies.related(database, part):
        copies.settle(database, [part, *others])


def unload(database: sqlite3.Connection, name: str) -> None:
    if not (row := database.execute("SELECT part FROM parts WHERE name = ?", [name]).fetchone()):
        return
    part, others = row[0], copies.related(database, row[0])
    texts = database.execute("SELECT number, text FROM texts WHERE number BETWEEN ? AND ?", span(part))
    database.executemany(
        "INSERT INTO words (words, rowid, text) VALUES ('delete', ?, ?)",
        ((number, _fulltext.indexed(text)) for number, text in texts),
    )
    embedded = ["vectors"] if vectors.exist(database) else []  # only `recall vault embed` makes that table
    for table in ("items", "texts", "files", "fixes", "signals", *embedded):
        database.execute(f"DELETE FROM {table} WHERE number BETWEEN ? AND ?", span(part))
    for table in ("echoes", "parts"):
        database.execute(f"DELETE FROM {table} WHERE part = ?", [part])
    copies.settle(database, others)


def relative(path: str, folder: str, root: str) -> str:
    """Return a path from the project's root if it lies inside, so that worktrees and clones agree."""
    whole = os.path.normpath(os.path.join(folder, path))
    if root and not is_within(whole, root) and os.path.isabs(whole):
        whole = os.path.realpath(whole)
    return whole[len(root) :].lstrip(os.sep) if root and is_within(whole, root) else whole


class _Rows:
    def __init__(self, database: sqlite3.Connection, part: int, header: Header) -> None:
        self.database = database
        self.part = part
        self.header = header
        self.numbers = {True: span(part)[0], False: span(part)[0] | NOT_MESSAGE}
        self.rows: dict[str, list[tuple[Any, ...]]] = {
            name: [] for name in ("items", "texts", "echoes", "files", "fixes", "signals")
        }
        self.episodes = Episodes()
        self.detector = Detector()
        self.turn = 0
        self.prompt = self.reply = ""
        self.time = 0.0

    def insert(self, records: Iterable[Record]) -> None:
        for record in records:
            self.add(record)
            if len(self.rows["items"]) >= _BATCH:
                self.flush()
        self.end_turn()
        self.rows["fixes"] += self.episodes.rows()
        self.flush()

    def add(self, record: Record) -> None:
        is_message = record.kind in ("prompt", "reply")
        number = self.numbers[is_message] = self.numbers[is_message] + 1
        text = record.text
        kind = record.form if record.form and is_from_call(record) else record.kind
        if record.kind == "prompt":
            if kind == "prompt":
                self.begin_turn(record)
            self.episodes.prompt(number, record)
        elif record.kind == "reply":
            self.reply = text if kind == "reply" else self.reply
            self.episodes.reply(record)
        elif record.kind == "tool":
            text = self.add_call(number, record)
        gap = record.time - self.time
        self.time = max(self.time, record.time)
        is_work = 0 < gap <= _LONGEST_PAUSE and not self.header.part
        tokens = (
            record.input_tokens,
            record.output_tokens,
            record.cache_read_tokens,
            record.cache_write_tokens,
            max(0, min(record.hour_write_tokens, record.cache_write_tokens)),
            int(record.is_sum),  # sqlite3 looks for an adapter for each bool
        )
        place = (number, int(record.key, 16), 0, self.turn)
        self.rows["items"].append(
            (
                *place,
                kind,
                record.time,
                gap if is_work else 0,
                record.model,
                *tokens,
                record.outcome,
            )
        )
        if text := without_codes(text):  # the end of a code would join the word that it colours
            command_size = len(without_codes(record.command)) if record.action == "run" else 0
            self.rows["texts"].append((number, record.id, text, command_size))
        if not self.header.part and (signals := self.detector.observe(record)):
            self.rows["signals"] += [(number, id_of(record, signal), *signal) for signal in signals]

    def add_call(self, number: int, record: Record) -> str:
        paths = [relative(path, self.header.folder, self.header.root) for path in record.files]
        if record.outcome in ("", "ok"):
            self.rows["files"] += [(number, path, record.action) for path in paths]
        if not self.header.has_failures_marked:
            mark_hidden_failure(record)
        self.episodes.call(number, record, paths)
        if record.action == "run":
            return f"$ {record.command}\n{record.text}".strip()
        asked = "" if record.action == "plan" else record.command
        about = " ".join(filter(None, [record.tool, asked, *paths]))
        return f"{about}\n{record.text}".strip() if asked or record.text else ""

    def begin_turn(self, record: Record) -> None:
        self.end_turn()
        self.turn += 1
        self.prompt, self.reply = record.text, ""
        self.echo(f"{record.time:.3f}")
        if self.turn == 1 and not self.header.title:
            title = one_line(without_codes(record.text), 100)
            self.database.execute("UPDATE parts SET title = ? WHERE part = ?", [title, self.part])

    def end_turn(self) -> None:
        if self.prompt and len(self.reply) >= _LONG_REPLY:
            self.echo(self.reply)

    def echo(self, witness: str) -> None:
        """Store a hash by which copies of this turn are recognised.

        Another agent's copy of a turn has new ids, but the same prompt with its time or its answer.
        """
        digest = blake2b(f"{self.prompt}\0{witness}".encode(), digest_size=7).digest()
        self.rows["echoes"].append((self.part, self.turn, int.from_bytes(digest)))

    def flush(self) -> None:
        # FTS5 starts a new segment whenever a row's number is lower than the last one's.
        self.rows["texts"].sort()
        words = ((number, _fulltext.indexed(text)) for number, _, text, _ in self.rows["texts"])
        self.database.executemany("INSERT INTO words (rowid, text) VALUES (?, ?)", words)
        for table, rows in self.rows.items():
            if rows:
                self.database.executemany(
                    f"INSERT OR IGNORE INTO {table} VALUES ({', '.join('?' * len(rows[0]))})", rows
                )
                rows.clear()
