from recall.launcher._actor import author
from recall.launcher._commands._common import (
    IdArgument,
    JsonOption,
    VaultOption,
    scope_here,
)
from recall.launcher._commands._writes import DryRunOption
from recall.launcher._render import emit


def run(
    name: IdArgument, dry_run: DryRunOption = False, vault: VaultOption = None, as_json: JsonOption = False
) -> None:
    """Bring back a forgotten page."""
    from recall.launcher import _writing

    operation = {"op": "restore", "id": name}
    emit(
        _writing.one(scope_here(vault), "restore", "Restored", operation, author(), dry_run=dry_run), as_json
    )
