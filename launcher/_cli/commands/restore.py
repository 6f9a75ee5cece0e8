from recall.actions._actor import author
from recall.launcher._cli.options import IdArgument, JsonOption, VaultOption, scope_here
from recall.launcher._cli.write_options import DryRunOption
from recall.launcher._output import emit


def run(
    name: IdArgument, dry_run: DryRunOption = False, vault: VaultOption = None, as_json: JsonOption = False
) -> None:
    """Bring back a forgotten page."""
    from recall.actions._pages import writing

    operation = {"op": "restore", "id": name}
    emit(writing.one(scope_here(vault), "restore", "Restored", operation, author(), dry_run=dry_run), as_json)
