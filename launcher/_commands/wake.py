from typing import Annotated

import typer

from recall.launcher._commands._common import JsonOption, VaultOption, catalog_of, scope_here
from recall.launcher._render import Result, emit


def run(
    most: Annotated[int | None, typer.Option("--max-chars", min=0, help="By default wake.max_chars.")] = None,
    vault: VaultOption = None,
    as_json: JsonOption = False,
) -> None:
    """Print the brief that a wrapped session gets at its start."""
    from recall.retrieval._wake import wake

    with catalog_of(scope := scope_here(vault)) as catalog:
        text, sections = wake(catalog, scope, scope.settings["wake.max_chars"] if most is None else most)
    emit(Result("wake", {"text": text, "sections": sections}, text), as_json)
