"""Compile a vault into the file that the hook reads. The hook runs this as a child process."""

import os
import sys
from typing import Any

from recall.core import _files, _shelf
from recall.core._errors import RecallError
from recall.core._paths import Home
from recall.core._text import one_line
from recall.vault._catalog import Catalog, open_catalog
from recall.vault._compiled import Compiled, code_stamp, compiled_path, watch_list
from recall.vault._features import build_index
from recall.vault._page import Page
from recall.vault._pattern_check import needle
from recall.vault._stance import position

# Checking a file costs the hook about 2 µs. The margin over 1,000 pages leaves room for notes and folders.
_MOST_WATCHED = 1500
_MOST_CONCLUSION = 1200


def compile_vault(catalog: Catalog) -> bytes:
    everything = list(catalog.with_features())
    pushable = [(page, found) for page, found in everything if page.can_be_pushed]
    items, apart = build_index(pushable)
    for number, (page, _) in enumerate(pushable):
        items[f"#page {number}"] = {
            "id": page.id,
            "path": page.path,
            "stamp": catalog.listing.files[page.path],
            "title": one_line(page.title, 200),
            "conclusion": one_line(page.description, _MOST_CONCLUSION),
            "tokens": page.tokens,
            "conditions": page.conditions,
        }
    items["#code"] = code_stamp()
    items["#has brief"] = any(page.type in ("decision", "handoff") for page, _ in pushable)
    items |= _claims([page for page, _ in everything])
    items |= _stances([page for page, _ in pushable])
    apart["#acts"] = [
        (needle(pattern), pattern, number, page.project)
        for number, (page, _) in enumerate(pushable)
        for pattern in page.acts
    ]
    return _shelf.pack(items, apart | _watch_lists(catalog, [page for page, _ in everything]))


def _claims(pages: list[Page]) -> dict[str, Any]:
    claims: dict[str, Any] = {}
    for page in pages:
        if page.claim_key and page.status != "draft":
            claims.setdefault(f"#claim {page.claim_key}", []).append(
                (page.written, page.project, page.validity)
            )
    return claims


def _stances(pages: list[Page]) -> dict[str, Any]:
    """Decisions under each word of what they are for or against, so that the hook weighs only those named."""
    stances: dict[str, Any] = {}
    for number, page in enumerate(pages):
        positions = (
            position(page.stance, page.subject, page.description)
            if page.type == "decision" or page.stance
            else []
        )
        for term in {term for terms, _ in positions for term in terms}:
            stances.setdefault(f"#stance {term}", []).append((number, page.project, positions))
    return stances | {"#has stances": bool(stances)}


def compile_in_memory(catalog: Catalog) -> Compiled:
    return Compiled(catalog.vault, _shelf.Shelf(compile_vault(catalog)))


def _watch_lists(catalog: Catalog, pages: list[Page]) -> dict[str, Any]:
    files, folders = catalog.listing
    likely = {page.path: files[page.path] for page in pages if page.is_page or page.problems}
    watched: dict[str, Any] = {}
    for group in ({"": folders[""]}, likely, folders, files):
        if len(watched | group) <= _MOST_WATCHED:
            watched |= group
    rest = {path: stamp for path, stamp in (files | folders).items() if path not in watched}
    return {"#watched": watch_list(watched), "#rest": watch_list(rest)}


def _is_done(vault: str, path: str) -> bool:
    try:
        compiled = Compiled(vault, _shelf.Shelf.open(path))
        compiled.shelf.verify()
        return compiled.is_fresh(thorough=True)
    except (OSError, _shelf.Damaged):
        return False


def _main(vault: str, *folders: str) -> None:
    home = Home(*folders)
    path, data = compiled_path(home, vault), b""

    def make() -> bytes:
        with open_catalog(home, vault) as catalog:
            return compile_vault(catalog)

    try:
        try:
            with _files.Lock(path + ".lock", patience=60):
                if not _is_done(vault, path):  # another hook's child may have got there first
                    data = make()
                    _files.write_atomic(path, data, durable=False, tag="new")
        except OSError as error:
            complaint = one_line(f"The compiled vault cannot be saved in {home.cache}: {error.strerror}.")
            sys.stdout.buffer.write(complaint.encode() + b"\n" + (data or make()))
    except RecallError as error:
        sys.stdout.buffer.write(one_line(str(error)).encode() + b"\n")
    sys.stdout.flush()


if __name__ == "__main__":
    _main(*sys.argv[1:])
    os._exit(0)  # a prompt is waiting, and freeing everything first would take a while
