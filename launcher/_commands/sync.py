import sys
from typing import Annotated, Literal

import typer

from recall.launcher._actor import require_person
from recall.launcher._commands._common import JsonOption, VaultOption, scope_here
from recall.launcher._render import emit, say

app = typer.Typer(help="Carry the vault between machines, by git or Google Drive.")


def _tell(step: str) -> None:
    """Not a spinner, since git may ask for a password on the same terminal."""
    if sys.stderr.isatty():
        say(f"{step}...")


@app.command()
def git(
    remote: Annotated[str | None, typer.Option(metavar="URL", help="Sync with this from now on.")] = None,
    review: Annotated[
        bool | None, typer.Option("--review/--trust", help="From now on, review this remote's pages first.")
    ] = None,
    deletions: Annotated[
        Literal["send", "undo"] | None, typer.Option(help="What to do when most files are gone here.")
    ] = None,
    vault: VaultOption = None,
    as_json: JsonOption = False,
) -> None:
    """Sync both ways through a git remote. Edits from both sides survive."""
    from recall.launcher import _syncing

    scope = scope_here(vault)
    if remote is not None or review is False or not _syncing.last_outcome(scope):
        require_person("choose or trust a remote")
    emit(_syncing.sync(scope, remote, review, deletions or "", _tell), as_json)
