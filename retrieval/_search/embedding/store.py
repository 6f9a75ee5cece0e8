"""The vectors of pages. No text is kept: they are found by its hash."""

import contextlib
import os
import sqlite3
from collections import defaultdict
from collections.abc import Iterable, Iterator
from hashlib import blake2b

from recall.core._lean.scope import Scope
from recall.core._sqlite_cache import Cache
from recall.vault._index.catalog import Catalog
from recall.vault._pages.page import Page

_SCHEMA = """
PRAGMA secure_delete = ON;
CREATE TABLE IF NOT EXISTS vectors (digest BLOB, model TEXT, vector BLOB);
CREATE INDEX IF NOT EXISTS vectors_by_digest ON vectors (digest);
CREATE TABLE IF NOT EXISTS models (model TEXT PRIMARY KEY);
"""


def text_of(page: Page) -> str:
    return "\n".join(filter(None, [page.title, page.description, *page.symptoms, *page.tags, page.body]))


def by_digest(catalog: Catalog) -> dict[bytes, list[Page]]:
    """Return the pages that a search may show, by the hash of what is embedded."""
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
    # It has no version, for the user paid for it: the hash and the model's name tell what is out of date.
    cache = Cache(path, "The store of embeddings", _SCHEMA, 0, after_damage="Run `recall vault embed`.")
    with cache.reporting(), contextlib.closing(cache.connect()) as database:
        database.executescript(_SCHEMA)
        yield database


def keep_only(database: sqlite3.Connection, digests: Iterable[bytes]) -> set[bytes]:
    """Drop the vectors of pages that changed or went. Returns the hashes that have vectors."""
    stored = {row[0] for row in database.execute("SELECT digest FROM vectors")}
    gone = stored.difference(digests)
    with database:
        database.executemany("DELETE FROM vectors WHERE digest = ?", [(digest,) for digest in gone])
    return stored - gone
