from typing import Annotated

import typer

from recall.launcher._cli.options import JsonOption, MinimalOption, VaultOption, catalog_of, scope_here
from recall.launcher._output import emit


def run(
    stats: Annotated[bool, typer.Option("--stats", help="Also count what the vault holds.")] = False,
    vault: VaultOption = None,
    as_json: JsonOption = False,
    minimal: MinimalOption = False,
) -> None:
    """Check the vault's format, links, patterns and duplicates."""
    from recall.actions._upkeep.linting import linted

    with catalog_of(scope_here(vault)) as catalog:
        emit(linted(catalog, with_stats=stats), as_json, minimal)
