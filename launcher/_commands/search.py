from typing import Annotated

import typer

from recall.launcher import _results
from recall.launcher._commands import _common
from recall.launcher._commands._common import AllProjectsOption, JsonOption, MinimalOption, VaultOption
from recall.launcher._render import emit


def run(
    text: Annotated[list[str], typer.Argument(help="Any words. Put -- before text that starts with a dash.")],
    literal: Annotated[
        bool, typer.Option("--literal", help="Find this exact substring, in any case.")
    ] = False,
    limit: Annotated[int, typer.Option(min=1, max=100_000, help="The most results.")] = 10,
    all_projects: AllProjectsOption = False,
    vault: VaultOption = None,
    as_json: JsonOption = False,
    minimal: MinimalOption = False,
) -> None:
    """Search pages and notes."""
    scope = _common.scope_here(vault)
    with _common.catalog_of(scope) as catalog:
        project = None if all_projects else scope.project
        result = _results.searched(catalog, _common.text_argument(text), project, limit, literal)
    emit(result, as_json, minimal)
