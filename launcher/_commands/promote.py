from typing import Annotated

import typer

from recall.launcher._commands._common import JsonOption, VaultOption, scope_here
from recall.launcher._commands._writes import GlobalOption
from recall.launcher._render import emit


def run(
    name: Annotated[str, typer.Argument(metavar="ID", help="An id from `recall signals`, or its start.")],
    everywhere: GlobalOption = False,
    vault: VaultOption = None,
    as_json: JsonOption = False,
) -> None:
    """Propose a signal as a page. It waits in `recall review`."""
    from recall.launcher._signals import promoted

    emit(promoted(scope_here(vault), name, everywhere), as_json)
