"""Mend what recall can make again: an unfinished change, the caches and `index.md`. Never a page."""

import os
import sys
import tempfile
from dataclasses import asdict
from typing import Any

from recall.core import _files
from recall.core._errors import RecallError, StorageFailed
from recall.core._paths import Home
from recall.core._scope import Scope
from recall.extraction import _archive, _store
from recall.extraction._indexer import Run
from recall.vault import _compiled, _guard, _listed, _mined
from recall.vault._catalog import Catalog, Progress, open_catalog
from recall.vault._change import Change, changing
from recall.vault._lint import lint
from recall.vault._scan import scan


def repair(scope: Scope, *, dry_run: bool, progress: Progress | None = None) -> dict[str, Any]:
    home, vault = scope.home, scope.vault
    scan(vault)  # refuses a vault that is not there, before anything is touched
    intent = os.path.join(home.vault_state(vault), "intent.json")
    has_history = os.path.isdir(_archive.folder_of(home)) or os.path.exists(home.history_index)
    has_docs = os.path.isdir(home.mined)
    optional = {"history index": has_history, "index of mined docs": has_docs}
    problems = _check_intent(intent, dry_run) + _check_guards(home)
    report = {
        "dry_run": dry_run,
        "interrupted_change": os.path.exists(intent),
        "caches": ["catalog", "compiled vault", *(name for name, is_used in optional.items() if is_used)],
        "problems": problems,
    }
    if dry_run:
        # A cache of its own, since opening the real one would already mend it.
        with (
            tempfile.TemporaryDirectory(prefix="recall-") as folder,
            open_catalog(Home.under(folder), vault, progress) as catalog,
        ):
            return report | _mend_index(catalog, Change(vault, intent)) | _errors(catalog)
    with changing(home, vault) as change:
        _drop_caches(home, vault)
        with open_catalog(home, vault, progress) as catalog:
            report |= _mend_index(catalog, change)
            change.commit()
            report |= _errors(catalog)
    _compiled.rebuild(home, vault, 600, problems)
    if has_history:
        problems += _rebuild_history(home, progress)
    if has_docs:
        problems += _rebuild_docs(scope)
    return report


def _check_intent(intent: str, dry_run: bool) -> list[str]:
    """A damaged one would block every write for good."""
    with _files.Lock(os.path.join(os.path.dirname(intent), "write.lock"), patience=60):
        try:
            _files.read_record(intent, sys.maxsize)  # whoever finishes it checks the version
        except StorageFailed:
            if not dry_run:
                os.replace(intent, intent + ".damaged")
            kept = intent if dry_run else intent + ".damaged"
            return [f"The record of the last change is damaged ({kept}). Check that change, or redo it."]
    return []


def _check_guards(home: Home) -> list[str]:
    try:
        _guard.all_armed(home)
    except StorageFailed as error:
        return [str(error)]
    return []


def _drop_caches(home: Home, vault: str) -> None:
    for path in (os.path.join(home.vault_cache(vault), "catalog.db"), _compiled.compiled_path(home, vault)):
        with _files.Lock(path + ".lock", patience=60):
            for suffix in ("", "-wal", "-shm"):
                _files.remove(path + suffix)


def _mend_index(catalog: Catalog, change: Change) -> dict[str, Any]:
    if not _listed.has_index(catalog):
        return {"index_added": [], "index_dropped": [], "diff": ""}
    index, dropped = _listed.without_dead_lines(catalog.vault, change.read("index.md") or "")
    missing = _listed.unlisted(catalog, index)
    if missing or dropped:
        change.write("index.md", _listed.with_pages(index, missing))
    return {"index_added": [page.path for page in missing], "index_dropped": dropped, "diff": change.diff()}


def _errors(catalog: Catalog) -> dict[str, Any]:
    return {"errors": [asdict(finding) for finding in lint(catalog) if finding.level == "error"]}


def _rebuild_docs(scope: Scope) -> list[str]:
    try:
        _mined.rebuild(scope)
    except RecallError as error:
        return [str(error)]
    return []


def _rebuild_history(home: Home, progress: Progress | None) -> list[str]:
    try:
        with _store.writing(home, afresh=True) as database:
            run = Run(home, database, progress)
            run.follow_archive()
    except StorageFailed as error:
        return [str(error)]
    return run.problems
