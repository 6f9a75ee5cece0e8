"""Bring the vectors level with the vault and the history. Each batch is saved, so a run can be stopped."""

import os
from collections.abc import Iterator
from typing import NamedTuple, TypeVar

from recall.core._lean.paths import Home
from recall.core._lean.scope import Scope
from recall.extraction._ingest import catching_up
from recall.extraction._query import vectors
from recall.extraction._store import access
from recall.extraction._store.access import Progress
from recall.retrieval._search.embedding import store
from recall.retrieval._search.embedding.model import Model, name_of
from recall.vault._index.catalog import Catalog

_BATCH = 64
_T = TypeVar("_T")


class Tally(NamedTuple):
    embedded: int = 0
    unchanged: int = 0


def _batches(waiting: list[_T], progress: Progress) -> Iterator[list[_T]]:
    for start in range(0, len(waiting), _BATCH):
        progress(start, len(waiting))
        yield waiting[start : start + _BATCH]


def pages(scope: Scope, catalog: Catalog, model: Model, progress: Progress, *, afresh: bool) -> Tally:
    name, wanted = name_of(scope), store.by_digest(catalog)
    with store.of_pages(scope) as database:
        with database:
            for table in ("vectors", "models"):
                database.execute(f"DELETE FROM {table} WHERE model != ? OR ?", [name, afresh])
        kept = store.keep_only(database, wanted)
        waiting = [digest for digest in wanted if digest not in kept]
        for batch in _batches(waiting, progress):
            found = model.embed([store.text_of(wanted[digest][0]) for digest in batch])
            rows = [(key, name, vector) for key, group in zip(batch, found, strict=True) for vector in group]
            with database:
                database.executemany("DELETE FROM vectors WHERE digest = ?", [(key,) for key in batch])
                database.executemany("INSERT INTO vectors VALUES (?, ?, ?)", rows)
        with database:
            database.execute("REPLACE INTO models VALUES (?)", [name])
    return Tally(*(sum(len(wanted[digest]) for digest in group) for group in (waiting, kept)))


def messages(scope: Scope, model: Model, progress: Progress, *, afresh: bool) -> Tally:
    home, name = scope.home, name_of(scope)
    if not scope.settings["history.enabled"] or not os.path.isdir(os.path.join(home.history, "archive")):
        return Tally()
    # A project that was excluded by editing the config must go before anything is sent.
    catching_up.enforce_policy(home)
    with access.writing(home) as history:
        vectors.keep_only(history, None if afresh else name)
        waiting, total = vectors.waiting(history)
    embedded = sum(_add(home, name, model, batch) for batch in _batches(waiting, progress))
    return Tally(embedded, total - len(waiting))


def _add(home: Home, name: str, model: Model, numbers: list[int]) -> int:
    """Embed these messages. The model runs outside the lock, so a session may be forgotten meanwhile."""
    with access.writing(home) as history:
        texts = vectors.texts(history, numbers)
    found = dict(zip(texts, model.embed(list(texts.values())), strict=True))
    with access.writing(home) as history:
        still = {n: found[n] for n, text in vectors.texts(history, numbers).items() if texts.get(n) == text}
        vectors.replace(history, name, still)
    return len(still)
