import sys
from typing import Annotated

import typer

from recall.core._lean.errors import RecallError
from recall.core._lean.scope import Scope
from recall.core._lean.text import count
from recall.launcher._cli.editor import open_editor
from recall.launcher._cli.options import JsonOption, MinimalOption, VaultOption, scope_here
from recall.launcher._cli.write_options import GlobalOption
from recall.launcher._output import emit, say

app = typer.Typer(help="Accept, edit or reject what waits for a person.")

_Id = Annotated[str, typer.Argument(metavar="ID", help="An item's id, or its start.")]


@app.callback(invoke_without_command=True)
def _queue(
    context: typer.Context,
    vault: VaultOption = None,
    as_json: JsonOption = False,
    minimal: MinimalOption = False,
) -> None:
    from recall.actions._pages import reviewing

    if context.invoked_subcommand:
        return
    items = reviewing.items(scope := scope_here(vault))
    if as_json or minimal or not (items and sys.stdin.isatty() and sys.stdout.isatty()):
        emit(reviewing.listed(items), as_json, minimal)
        return
    _walk(scope)


def _walk(scope: Scope) -> None:
    from recall.actions._pages import reviewing

    items, passed = reviewing.items(scope), set[str]()
    while waiting := [item for item in items if item["id"] not in passed]:
        item = waiting[0]
        say(f"\n{reviewing.describe(item)}")
        if (answer := _ask(len(waiting))) == "quit":
            return
        if answer == "skip":
            passed.add(item["id"])
            continue
        try:
            chosen = reviewing.chosen(scope, item["id"])
            if answer == "edit":
                emit(reviewing.edit(scope, chosen, open_editor), False)
            else:
                emit((reviewing.accept if answer == "accept" else reviewing.reject)(scope, chosen), False)
        except RecallError as error:
            say(f"recall: {error}")
        # Settling one item may settle others, and one that was edited or failed comes up again.
        items = reviewing.items(scope)
    say(f"\n{count(len(items), 'item')} skipped." if items else "\nNothing more waits for review.")


def _ask(left: int) -> str:
    """Ask what to do with an item. Only a whole word or its letter counts: `read` must not reject."""
    while True:
        say(f"[a]ccept, [e]dit, [r]eject, [q]uit, or Enter to skip ({left} left)")
        line = sys.stdin.readline() or "quit"
        for word in ("accept", "edit", "reject", "quit", "skip"):
            if (line.strip().lower() or "skip") in (word, word[0]):
                return word


@app.command()
def accept(
    name: _Id, everywhere: GlobalOption = False, vault: VaultOption = None, as_json: JsonOption = False
) -> None:
    """Vouch for a page, carry out a proposal, arm a guard, or retire a page reported as wrong."""
    from recall.actions._pages import reviewing

    scope = scope_here(vault)
    emit(reviewing.accept(scope, reviewing.chosen(scope, name), everywhere), as_json)


@app.command()
def edit(name: _Id, vault: VaultOption = None, as_json: JsonOption = False) -> None:
    """Open it in $EDITOR. An edited proposal is then carried out; a page stays in the queue."""
    from recall.actions._pages import reviewing

    scope = scope_here(vault)
    emit(reviewing.edit(scope, reviewing.chosen(scope, name), open_editor), as_json)


@app.command()
def reject(name: _Id, vault: VaultOption = None, as_json: JsonOption = False) -> None:
    """Retire a page, or turn down a proposal, a guard or a report. It does not come back."""
    from recall.actions._pages import reviewing

    scope = scope_here(vault)
    emit(reviewing.reject(scope, reviewing.chosen(scope, name)), as_json)
