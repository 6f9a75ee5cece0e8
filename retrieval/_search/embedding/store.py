"""Where vectors are kept. No text is: a page's are found by its hash, a message's by its item number.

Those of messages lie in the history's own index, so that whatever removes a session removes them with it.
"""

import contextlib
import os
import sqlite3
from collections import defaultdict
from collections.abc import Iterable, Iterator
from hashlib import blake2b

from recall.core._lean import fileio
from recall.core._lean.errors import StorageFailed
from recall.core._lean.scope import Scope
from recall.extraction._store.index_db import is_damage
from recall.vault._index.catalog import Catalog
from recall.vault._pages.page import Page

_PAGES = """
PRAGMA secure_delete = ON;
CREATE TABLE IF NOT EXISTS vectors (digest BLOB, model TEXT, vector BLOB);
CREATE INDEX IF NOT EXISTS vectors_by_digest ON vectors (digest);
CREATE TABLE IF NOT EXISTS models (model TEXT PRIMARY KEY);
"""
MESSAGES = """
CREATE TABLE IF NOT EXISTS vectors (number INTEGER, model TEXT, vector BLOB);
CREATE INDEX IF NOT EXISTS vectors_by_number ON vectors (number, model);
"""


def text_of(page: Page) -> str:
    return "\n".join(filter(None, [page.title, page.description, *page.symptoms, *page.tags, page.body]))


def by_digest(catalog: Catalog) -> dict[bytes, list[Page]]:
    """The pages that a search may show, by the hash of what is embedded."""
    found = defaultdict(list)
    for status in ("stable", "draft", "deprecated"):
        for page in catalog.where("status", status):
            if page.validity != "forgotten":
                text = text_of(page).encode(errors="replace")
                found[blake2b(text, digest_size=16).digest()].append(page)
    return dict(found)


@contextlib.contextmanager
def of_pages(scope: Scope) -> Iterator[sqlite3.Connection]:
    path = os.path.join(scope.home.vault_cache(scope.vault), "vectors.db")
    os.close(fileio.open_private(path, os.O_WRONLY))
    try:
        with contextlib.closing(sqlite3.connect(path, timeout=30)) as database:
            database.executescript(_PAGES)
            yield database
    except sqlite3.Error as error:
        if not is_damage(error):
            raise StorageFailed(f"{path}: {error}. Check the free space, then try again.") from None
        fileio.remove(path)
        raise StorageFailed(
            "The embeddings were damaged and are dropped. Run `recall embed index`."
        ) from None


def keep_only(database: sqlite3.Connection, digests: Iterable[bytes]) -> set[bytes]:
    """Drop the vectors of pages that changed or went. Returns the hashes that have vectors."""
    stored = {row[0] for row in database.execute("SELECT digest FROM vectors")}
    gone = stored.difference(digests)
    with database:
        database.executemany("DELETE FROM vectors WHERE digest = ?", [(digest,) for digest in gone])
    return stored - gone


def has_messages(history: sqlite3.Connection) -> bool:
    return bool(history.execute("SELECT 1 FROM sqlite_master WHERE name = 'vectors'").fetchone())
