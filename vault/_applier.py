"""The one applier: every write that recall makes to a vault's pages goes through `apply`."""

import json
from typing import Any

from pydantic import TypeAdapter, ValidationError

from recall.core._errors import InvalidInput, NotFound, Precondition
from recall.core._redact import MARK, redact
from recall.core._scope import Scope
from recall.core._settings import explain
from recall.core._text import well_formed
from recall.vault import _authoring, _lifecycle, _operations, _proposals
from recall.vault._catalog import open_catalog
from recall.vault._change import changing
from recall.vault._operations import MOST_OPERATIONS, Operation
from recall.vault._page import Page
from recall.vault._workspace import NeedsReview, Workspace, revision

_ON_PAGE: dict[str, Any] = {
    "update": _authoring.update,
    "rewrite": _authoring.rewrite,
    "refute": _authoring.refute,
    "merge": _authoring.merge,
    "mark": _lifecycle.mark,
    "accept": _lifecycle.accept,
    **dict.fromkeys(("forget", "restore", "destroy"), _lifecycle.shelve),
}


def apply(
    scope: Scope,
    envelope: Any,
    author: str,
    *,
    everywhere: bool,
    dry_run: bool,
    offered: TypeAdapter[Operation] = _operations.OFFERED,
    settles: str = "",
) -> dict[str, Any]:
    """Returns `results`, one for each operation, and for a dry run the `diff`.

    A result's status is applied, unchanged, waiting (for review) or refused. `settles` names the proposal
    that these operations carry out.
    """
    operations = envelope.get("operations") if isinstance(envelope, dict) else None
    if not isinstance(operations, list) or len(operations) > MOST_OPERATIONS:
        raise InvalidInput(
            f'The input must be {{"operations": [...]}}, with at most {MOST_OPERATIONS:,}. '
            "`recall add --contract` prints the schema."
        )
    with changing(scope.home, scope.vault) as change, open_catalog(scope.home, scope.vault) as catalog:
        space = Workspace(scope, change, catalog, author, "" if everywhere else scope.project)
        results = [
            {"index": index, **_attempt(space, given, offered)} for index, given in enumerate(operations)
        ]
        if settles and all(result["status"] != "refused" for result in results):
            change.write(_proposals.path_of(settles), None)
        if not dry_run:
            change.commit()
        return {"results": results, "dry_run": dry_run, "diff": change.diff() if dry_run else None}


def reject(scope: Scope, proposal_id: str) -> None:
    """Only the proposal's hash is kept, by which it is known if it comes again."""
    with changing(scope.home, scope.vault) as change:
        change.write(_proposals.path_of(proposal_id), _proposals.text_of("rejected"))
        change.commit()


def _attempt(space: Workspace, given: Any, offered: TypeAdapter[Operation]) -> dict[str, Any]:
    clean = _redacted(given)
    result: dict[str, Any] = {"status": "refused", "id": None, "path": None, "reason": None, "code": None}
    result["redacted"] = str(clean).count(MARK) - str(given).count(MARK)
    retired = set(space.duplicates.retired)
    try:
        operation = offered.validate_python(clean)
        try:
            with space.change.all_or_nothing():
                page = _carry_out(space, operation)
        except NeedsReview as why:
            space.duplicates.retired = retired
            return result | {"status": "waiting", "id": _hold(space, operation), "reason": str(why)}
    except _authoring.Unchanged as same:
        return result | {"status": "unchanged", "id": same.page.id, "path": same.page.path}
    except ValidationError as error:
        return result | {"reason": explain(error), "code": InvalidInput.code}
    except (InvalidInput, NotFound, Precondition) as error:
        space.duplicates.retired = retired
        return result | {"reason": str(error), "code": error.code}
    if isinstance(operation, _operations.Add | _operations.Refute):
        space.duplicates.remember(page)
    return result | {"status": "applied", "id": page.id, "path": page.path}


def _carry_out(space: Workspace, operation: Operation) -> Page:
    if isinstance(operation, _operations.Add):
        return _authoring.add(space, operation)
    if space.is_agent and operation.op in ("accept", "destroy"):
        raise Precondition(f"only a person can {operation.op} a page")
    page = space.find(operation.id)
    operation.id = page.id
    if operation.revision not in (None, revision(space.change.read(page.path) or "")):
        raise Precondition(f"{page.id} has changed since it was read; read it again")
    changed: Page = _ON_PAGE[operation.op](space, page, operation)
    return changed


def _hold(space: Workspace, operation: Operation) -> str:
    fields = operation.model_dump(exclude_defaults=True, exclude={"revision"})
    # Other words for the title or the reason do not make it another proposal.
    essence = {key: value for key, value in fields.items() if key not in ("reason", "title", "overturns")}
    proposal_id = _proposals.id_of([space.project, essence])
    path = _proposals.path_of(proposal_id)
    if (present := space.change.read(path)) and json.loads(present)["state"] == "rejected":
        raise InvalidInput("a person has rejected this change")
    about = {
        "author": space.author,
        "at": space.now,
        "project": space.project,
        "made_in": space.scope.project,
    }
    space.change.write(path, present or _proposals.text_of("waiting", operation=fields, **about))
    return proposal_id


def _redacted(value: Any, depth: int = 0) -> Any:
    if isinstance(value, str):
        return redact(well_formed(value).replace("\r\n", "\n").replace("\r", "\n"))
    if depth > 4:  # deeper than any operation goes, so validation will refuse it
        return value
    if isinstance(value, dict):
        return {key: _redacted(item, depth + 1) for key, item in value.items()}
    return [_redacted(item, depth + 1) for item in value] if isinstance(value, list) else value
