from recall.launcher._cli.options import JsonOption, VaultOption, scope_here
from recall.launcher._output import emit


def run(vault: VaultOption = None, as_json: JsonOption = False) -> None:
    """Show the vault, the project, the live wraps and what distilling has spent."""
    from recall.launcher._cli.status_report import overview

    emit(overview(scope_here(vault)), as_json)
