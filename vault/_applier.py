"""The one applier: every write that recall makes to a vault's pages goes through `apply`."""

import re
import time
from typing import Any

from pydantic import ValidationError

from recall.core._errors import InvalidInput, NotFound
from recall.core._redact import MARK, redact
from recall.core._scope import Scope
from recall.core._settings import explain
from recall.core._text import well_formed
from recall.core._words import is_cjk, words
from recall.vault import _bundle
from recall.vault._catalog import Catalog, open_catalog
from recall.vault._change import Change, changing
from recall.vault._duplicates import Duplicates
from recall.vault._operations import MOST_OPERATIONS, Add
from recall.vault._page import Page
from recall.vault._scan import FOLDERS

_MOST_ID_BYTES = 60


def apply(scope: Scope, envelope: Any, author: str, *, everywhere: bool, dry_run: bool) -> dict[str, Any]:
    """Returns `results`, one for each operation, and for a dry run the `diff`."""
    operations = envelope.get("operations") if isinstance(envelope, dict) else None
    if not isinstance(operations, list) or len(operations) > MOST_OPERATIONS:
        raise InvalidInput(
            f'The input must be {{"operations": [...]}}, with at most {MOST_OPERATIONS:,}. '
            "`recall add --contract` prints the schema."
        )
    with changing(scope.home, scope.vault) as change, open_catalog(scope.home, scope.vault) as catalog:
        batch = _Batch(change, catalog, "" if everywhere else scope.project, scope.project, author)
        results = [{"index": index, **batch.attempt(operation)} for index, operation in enumerate(operations)]
        if not dry_run:
            change.commit()
        return {"results": results, "dry_run": dry_run, "diff": change.diff() if dry_run else None}


class _Batch:
    def __init__(self, change: Change, catalog: Catalog, project: str, here: str, author: str) -> None:
        self.change = change
        self.catalog = catalog
        self.project = project
        self.here = here
        self.author = author
        self.now = time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime())
        self.marker = _bundle.marker(catalog.vault)
        self.duplicates = Duplicates(catalog, here)
        self.added: dict[str, Page] = {}
        self.taken = {path.rpartition("/")[2].rpartition(".")[0].casefold() for path in catalog.listing.files}

    def attempt(self, operation: Any) -> dict[str, Any]:
        clean = _redacted(operation)
        try:
            page = self.add(Add.model_validate(clean))
        except (ValidationError, InvalidInput, NotFound) as error:
            reason = explain(error) if isinstance(error, ValidationError) else str(error)
            return {"status": "refused", "id": None, "path": None, "reason": reason, "redacted": 0}
        hidden = str(clean).count(MARK) - str(operation).count(MARK)
        return {"status": "applied", "id": page.id, "path": page.path, "reason": None, "redacted": hidden}

    def add(self, operation: Add) -> Page:
        closest = self.find(operation.closest) if operation.closest else None
        page = Page("", "", True, operation.type, operation.title, operation.description)
        page.symptoms = operation.symptoms
        if twin := self.duplicates.twin_of(page):
            raise InvalidInput(
                f'it is a near-duplicate of {twin.id} ("{twin.description}"); edit that page instead'
            )
        page.id = self.new_id(operation)
        folder = FOLDERS[operation.type]
        page.path = f"{folder}/{page.id}.md"
        if self.change.read(page.path) is not None:
            raise InvalidInput(f"{page.path} exists already; choose another id")
        self.change.write(page.path, self.text_of(operation))
        index = self.change.read("index.md") or _bundle.EMPTY_INDEX
        line = _bundle.index_line(page.title, page.path, page.description)
        self.change.write("index.md", _bundle.with_index_line(index, folder, line))
        contrast = f" Closest is {closest.id}: {operation.difference}" if closest else ""
        self.log(f"**Creation**: {_bundle.link(page.title, '/' + page.path)}, by {self.author}.{contrast}")
        self.added[page.id] = page
        self.taken.add(page.id.casefold())
        self.duplicates.remember(page)
        return page

    def log(self, line: str) -> None:
        log = self.change.read("log.md") or _bundle.EMPTY_LOG
        self.change.write("log.md", _bundle.with_log_line(log, self.now[:10], line))
        for path, text in self.marker.items():
            self.change.write(path, text)

    def find(self, name: str) -> Page:
        return self.added.get(name) or self.catalog.find(name, self.here)

    def new_id(self, operation: Add) -> str:
        taken = self.taken | {"index", "log"}
        if operation.id and operation.id.casefold() in taken:
            raise InvalidInput(f"the id {operation.id} is taken; choose another")
        candidate = stem = operation.id or _slug(operation.title)
        number = 1
        while candidate.casefold() in taken:
            number += 1
            candidate = f"{stem}-{number}"
        return candidate

    def text_of(self, operation: Add) -> str:
        fields = operation.model_dump(include={"type", "title", "description", "symptoms", "tags"})
        fields |= {"status": operation.status, "project": self.project, "acts": operation.acts}
        fields["guard"] = operation.guard and operation.guard.model_dump()
        fields["generated"] = {"by": self.author, "at": self.now}
        body = operation.body.strip()
        if operation.evidence:
            body += "\n\n## Evidence\n\n" + "\n".join(f"* {self.cite(item)}" for item in operation.evidence)
        return _bundle.page_text(fields, body.strip())

    def cite(self, item: str) -> str:
        try:
            page = self.find(item)
        except (NotFound, InvalidInput):
            return item
        return _bundle.link(page.title, "/" + page.path) if item in (page.id, page.path) else item


def _redacted(value: Any, depth: int = 0) -> Any:
    if isinstance(value, str):
        return redact(well_formed(value).replace("\r\n", "\n"))
    if depth > 4:  # deeper than any operation goes, so validation will refuse it
        return value
    if isinstance(value, dict):
        return {key: _redacted(item, depth + 1) for key, item in value.items()}
    return [_redacted(item, depth + 1) for item in value] if isinstance(value, list) else value


def _slug(title: str) -> str:
    parts = re.findall(r"[^\W_]+", title.lower().replace("'", ""))
    slug = "-".join(part if any(map(is_cjk, part)) else "".join(words(part)) for part in parts)
    cut = slug.encode()[:_MOST_ID_BYTES].decode(errors="ignore")
    return (cut if cut == slug else cut.rpartition("-")[0] or cut) or "page"
