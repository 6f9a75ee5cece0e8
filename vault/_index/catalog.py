"""Every file of a vault, parsed, in SQLite with a full-text index. A cache: only changed files are read."""

import contextlib
import itertools
import json
import os
import sqlite3
from collections.abc import Callable, Iterable, Iterator
from typing import Any
from urllib.parse import quote

from recall.core import _fulltext
from recall.core._lean import fileio
from recall.core._lean.errors import InvalidInput, NotFound, StorageFailed
from recall.core._lean.paths import Home
from recall.vault._index.features import features
from recall.vault._match.compiled_vault import code_stamp
from recall.vault._pages import held
from recall.vault._pages.page import Page
from recall.vault._pages.scan import Listing, assign_ids, scan

_SCHEMA = f"""
CREATE TABLE IF NOT EXISTS files (
    number INTEGER PRIMARY KEY, path TEXT UNIQUE, id TEXT, stamp TEXT, project TEXT, status TEXT,
    page TEXT, features TEXT, body TEXT);
CREATE VIRTUAL TABLE IF NOT EXISTS words USING fts5(title, keys, description, body,
    tokenize='{_fulltext.TOKENIZER}');
"""
_FIELDS = ("title", "keys", "description", "body")
_WEIGHTS = "4.0, 4.0, 3.0, 1.0"
_IN_PROJECT = "(:project IS NULL OR project IN ('', :project))"
_VISIBLE = f"status IN ('stable', 'draft') AND {_IN_PROJECT}"
_RETIRED = f"status = 'deprecated' AND {_IN_PROJECT}"
# By the text of the JSON, which is several times quicker than parsing it.
_MAY_BE_HELD = """NOT (instr(page, '"claim_key": ""') AND instr(page, '"conflicts_with": [], "held": ""'))"""

Progress = Callable[[int, int], None]


class Catalog:
    def __init__(self, vault: str, database: sqlite3.Connection, listing: Listing) -> None:
        self.vault = vault
        self.listing = listing
        self._database = database

    def pages(self) -> list[Page]:
        """Without their bodies."""
        return [
            Page(**json.loads(row[0])) for row in self._database.execute("SELECT page FROM files ORDER BY id")
        ]

    def ids(self) -> list[str]:
        return [row[0] for row in self._database.execute("SELECT id FROM files")]

    def with_features(self) -> Iterator[tuple[Page, Any]]:
        for page, found in self._database.execute("SELECT page, features FROM files ORDER BY id"):
            yield Page(**json.loads(page)), json.loads(found)

    def find(self, name: str, project: str | None = None) -> Page:
        """By id, by path, or by the start of an id. With `project`, other projects' pages do not exist."""
        visible = "?1 IS NULL OR (project IN ('', ?1) AND status != 'broken')"
        query = f"SELECT number, id, path FROM files WHERE {visible}"
        rows = self._database.execute(query, [project]).fetchall()
        wanted = name.removeprefix(self.vault + "/").lstrip("/").casefold()
        found = (
            [row for row in rows if name in row[1:]]
            or [row for row in rows if wanted in map(str.casefold, (*row[1:], row[2].rpartition(".")[0]))]
            or [row for row in rows if wanted and row[1].casefold().startswith(wanted)]
        )
        if not found:
            raise NotFound(f"There is no page {name!r} in {self.vault}. Look for it with `recall search`.")
        if len(found) > 1:
            raise InvalidInput(
                f"{name!r} could be {', '.join(row[1] for row in found[:8])}. Give more of the id."
            )
        return self._whole(found[0][0])

    def where(self, field: str, value: str) -> list[Page]:
        """Whole pages by one field, such as `claim_key`, without parsing the others."""
        has_it = "instr(page, ?) AND json_extract(page, '$.' || ?) = ?"
        query = f"SELECT page, body FROM files WHERE {has_it} ORDER BY id"
        return [_page(*row) for row in self._database.execute(query, [json.dumps(value), field, value])]

    def search(
        self,
        terms: list[str],
        project: str | None,
        limit: int,
        *,
        retired: bool = False,
        wanted: Callable[[Page], bool] | None = None,
    ) -> list[tuple[Page, float]]:
        """The best of the pages in use, or else of the `retired` ones. A negative limit is none."""
        rows = self._database.execute(
            f"SELECT number, -bm25(words, {_WEIGHTS}) AS score FROM words JOIN files ON number = words.rowid "
            f"WHERE words MATCH :query AND {_RETIRED if retired else _VISIBLE} "
            "ORDER BY score DESC, id LIMIT :limit",
            {"query": _fulltext.any_of(terms), "project": project, "limit": -1 if wanted else limit},
        )
        found = ((self._whole(number), score) for number, score in rows.fetchall())
        kept = (item for item in found if not wanted or wanted(item[0]))
        return list(itertools.islice(kept, limit if limit >= 0 else None))

    def visible(
        self, project: str | None, *, retired: bool = False, ids: list[str] | None = None
    ) -> Iterator[Page]:
        among = "" if ids is None else "AND id IN (SELECT value FROM json_each(:ids))"
        query = f"SELECT page, body FROM files WHERE {_RETIRED if retired else _VISIBLE} {among} ORDER BY id"
        rows = self._database.execute(query, {"project": project, "ids": json.dumps(ids)})
        return (_page(*row) for row in rows)

    def _whole(self, number: int) -> Page:
        return _page(
            *self._database.execute("SELECT page, body FROM files WHERE number = ?", [number]).fetchone()
        )


def _page(fields: str, body: str) -> Page:
    return Page(**{**json.loads(fields), "body": body})


@contextlib.contextmanager
def open_catalog(home: Home, vault: str, progress: Progress | None = None) -> Iterator[Catalog]:
    """Up to date with the vault. A damaged cache is rebuilt; one that cannot be written is kept in memory."""
    path = os.path.join(home.vault_cache(vault), "catalog.db")
    listing = scan(vault)
    try:
        with fileio.Lock(path + ".lock", timeout=30):
            try:
                database = _synced(sqlite3.connect(path, timeout=10), vault, listing, progress)
            except sqlite3.DatabaseError as error:
                if _is_about_storage(error):
                    raise
                _discard(path)
                database = _synced(sqlite3.connect(path, timeout=10), vault, listing, progress)
    except (OSError, sqlite3.Error, StorageFailed):
        database = _in_memory(path, vault, listing, progress)
    try:
        yield Catalog(vault, database, listing)
    except sqlite3.DatabaseError as error:
        _discard(path)
        raise StorageFailed(
            f"The search index was damaged ({error}) and has been dropped. Try again."
        ) from None
    finally:
        database.close()


def _discard(path: str) -> None:
    for suffix in ("", "-wal", "-shm"):
        fileio.remove(path + suffix)


def _is_about_storage(error: sqlite3.Error) -> bool:
    """A full or busy disk says nothing against the data, which takes seconds to make again."""
    causes = ("SQLITE_FULL", "SQLITE_IOERR", "SQLITE_BUSY", "SQLITE_READONLY", "SQLITE_CANTOPEN")
    return getattr(error, "sqlite_errorname", "").startswith(causes)


def _in_memory(path: str, vault: str, listing: Listing, progress: Progress | None) -> sqlite3.Connection:
    """Start from the stored catalog, if there is a usable one."""
    with contextlib.suppress(OSError, sqlite3.Error):
        database = sqlite3.connect(":memory:")
        with contextlib.closing(sqlite3.connect(f"file:{quote(path)}?immutable=1", uri=True)) as stored:
            stored.backup(database)
        return _synced(database, vault, listing, progress)
    return _synced(sqlite3.connect(":memory:"), vault, listing, progress)


def _synced(
    database: sqlite3.Connection, vault: str, listing: Listing, progress: Progress | None
) -> sqlite3.Connection:
    try:
        if database.execute("PRAGMA user_version").fetchone()[0] not in (0, code_stamp()):
            raise sqlite3.DatabaseError("written by other code")
        database.executescript(f"PRAGMA journal_mode = WAL; PRAGMA synchronous = OFF; {_SCHEMA}")
        with database:
            _sync(database, vault, listing, progress)
    except BaseException:
        database.close()
        raise
    return database


def _sync(database: sqlite3.Connection, vault: str, listing: Listing, progress: Progress | None) -> None:
    ids = assign_ids(list(listing.files))
    unreviewed, changes = held.unreviewed(vault), database.total_changes
    waiting = {path: f"{stamp} {ids[path]} {path in unreviewed}" for path, stamp in listing.files.items()}
    for number, path, stamp in database.execute("SELECT number, path, stamp FROM files").fetchall():
        if waiting.get(path) == stamp:
            del waiting[path]
        else:
            database.execute("DELETE FROM files WHERE number = ?", [number])
            database.execute("DELETE FROM words WHERE rowid = ?", [number])
    if not waiting and database.total_changes == changes:
        return
    from recall.vault._pages.reader import read_page  # YAML is slow to import, and most runs read nothing

    for done, (path, stamp) in enumerate(waiting.items(), 1):
        _insert(database, read_page(vault, path, ids[path]), stamp)
        if progress:
            progress(done, len(waiting))
    _mark_held(database, unreviewed)
    database.execute(f"PRAGMA user_version = {code_stamp()}")


def _mark_held(database: sqlite3.Connection, unreviewed: set[str]) -> None:
    """One page can hold another back, so this cannot be told while each is read."""

    def among(condition: str, names: Iterable[str]) -> dict[int, Page]:
        query = f"SELECT number, page FROM files WHERE {condition} IN (SELECT value FROM json_each(?))"
        return {n: Page(**json.loads(page)) for n, page in database.execute(query, [json.dumps([*names])])}

    pages = among(f"{_MAY_BE_HELD} OR path", unreviewed)
    pages |= among("id", (name for page in pages.values() for name in page.conflicts_with))
    reasons = held.reasons(list(pages.values()), unreviewed)
    for number, page in pages.items():
        if page.held != (reason := reasons.get(page.id, "")):
            fields = json.dumps(vars(page) | {"held": reason})
            database.execute("UPDATE files SET page = ? WHERE number = ?", [fields, number])


def _insert(database: sqlite3.Connection, page: Page, stamp: str) -> None:
    fields = json.dumps({**vars(page), "body": ""})
    found = json.dumps(features(page) if page.can_be_pushed else None)
    row = [page.path, page.id, stamp, page.project, page.status, fields, found, page.body]
    number = database.execute("INSERT INTO files VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?)", row).lastrowid
    texts = [
        page.title,
        " ".join([page.id, page.line, *page.symptoms, *page.when.errors, *page.when.prompts, *page.tags]),
        page.description,
        page.body,
    ]
    database.execute(
        f"INSERT INTO words (rowid, {', '.join(_FIELDS)}) VALUES (?, ?, ?, ?, ?)",
        [number, *map(_fulltext.indexed, texts)],
    )
