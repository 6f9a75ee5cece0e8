import sys
from typing import Annotated

import typer

from recall.core._errors import RecallError
from recall.launcher._commands._common import JsonOption, MinimalOption, VaultOption, scope_here
from recall.launcher._commands._writes import GlobalOption
from recall.launcher._render import Result, emit, say

app = typer.Typer(help="Accept, edit or reject what waits for a person.")

_Id = Annotated[str, typer.Argument(metavar="ID", help="An item's id, or its start.")]


@app.callback(invoke_without_command=True)
def _queue(
    context: typer.Context,
    vault: VaultOption = None,
    as_json: JsonOption = False,
    minimal: MinimalOption = False,
) -> None:
    from recall.launcher import _reviewing

    if context.invoked_subcommand:
        return
    items = _reviewing.items(scope := scope_here(vault))
    if as_json or minimal or not (items and sys.stdin.isatty() and sys.stdout.isatty()):
        rows = [(item["id"], item["kind"], item["why"], item["text"]) for item in items]
        text = "\n\n".join(map(_reviewing.describe, items)) or "Nothing waits for review."
        emit(Result("review", {"items": items}, text, rows), as_json, minimal)
        return
    for item in items:
        say(f"\n{_reviewing.describe(item)}\n[a]ccept, [e]dit, [r]eject, [q]uit, or Enter to skip")
        if (answer := sys.stdin.readline().lower()[:1]) in ("q", ""):
            return
        try:
            if action := {"a": _reviewing.accept, "e": _reviewing.edit, "r": _reviewing.reject}.get(answer):
                emit(action(scope, item["id"]), False)
        except RecallError as error:
            say(f"recall: {error}")


@app.command()
def accept(
    name: _Id, everywhere: GlobalOption = False, vault: VaultOption = None, as_json: JsonOption = False
) -> None:
    """Vouch for a page, carry out a proposal, or arm a guard."""
    from recall.launcher import _reviewing

    emit(_reviewing.accept(scope_here(vault), name, everywhere), as_json)


@app.command()
def edit(name: _Id, vault: VaultOption = None, as_json: JsonOption = False) -> None:
    """Open it in $EDITOR. An edited proposal is then carried out; a page stays in the queue."""
    from recall.launcher import _reviewing

    emit(_reviewing.edit(scope_here(vault), name), as_json)


@app.command()
def reject(name: _Id, vault: VaultOption = None, as_json: JsonOption = False) -> None:
    """Retire a page, or turn down a proposal or a guard. It does not come back."""
    from recall.launcher import _reviewing

    emit(_reviewing.reject(scope_here(vault), name), as_json)
