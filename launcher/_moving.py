"""A project's name changes with its remote. Its pages and guards have to be told."""

from recall.core._errors import InvalidInput, NotFound
from recall.core._project import normalise
from recall.core._scope import Scope
from recall.core._text import count
from recall.launcher import _writing
from recall.launcher._actor import author, require_person
from recall.launcher._render import Result
from recall.vault import _applier, _guard, _operations
from recall.vault._catalog import open_catalog


def move_here(scope: Scope, old: str, dry_run: bool) -> Result:
    require_person("move pages to another project")
    if (old := normalise(old)) in ("", scope.project):
        raise InvalidInput(
            "Name the project as it was called before. `recall show ID` has it under `project`."
        )
    with open_catalog(scope.home, scope.vault) as catalog:
        operations = [{"op": "move", "id": page.path} for page in catalog.where("project", old)]
    if not operations:
        raise NotFound(f"No page belongs to {old}. `recall show ID` has a page's project under `project`.")
    data = _applier.apply(
        scope,
        {"operations": operations},
        author(),
        everywhere=False,
        dry_run=dry_run,
        offered=_operations.ANY,
    )
    for rule in [] if dry_run else _guard.armed(scope):
        if rule["project"] == old:
            _guard.store(scope, rule["id"], rule | {"project": scope.project})
    refused = [_writing.describe(item, "Moved") for item in data["results"] if item["status"] == "refused"]
    moved = f"{'Would move' if dry_run else 'Moved'} {count(len(operations) - len(refused), 'page')}"
    text = "\n".join([*refused, f"{moved} to {scope.project}."])
    return Result("move", data, text, exit_status=InvalidInput.exit_status if refused else 0)
