from recall.launcher import _results
from recall.launcher._commands import _common
from recall.launcher._commands._common import AllProjectsOption, JsonOption, MinimalOption, VaultOption
from recall.launcher._render import emit


def run(
    all_projects: AllProjectsOption = False,
    vault: VaultOption = None,
    as_json: JsonOption = False,
    minimal: MinimalOption = False,
) -> None:
    """List pages and notes."""
    scope = _common.scope_here(vault)
    with _common.catalog_of(scope) as catalog:
        emit(_results.listed(catalog, scope, all_projects=all_projects), as_json, minimal)
