import shutil
from typing import Annotated

import typer

from recall.actions._actor import author, require_person
from recall.launcher._cli.options import IdArgument, JsonOption, VaultOption, scope_here
from recall.launcher._cli.write_options import DryRunOption
from recall.launcher._output import emit


def run(
    name: IdArgument,
    destroy: Annotated[bool, typer.Option("--destroy", help="Delete it for good.")] = False,
    dry_run: DryRunOption = False,
    vault: VaultOption = None,
    as_json: JsonOption = False,
) -> None:
    """Take a page out of use. `recall page restore` brings it back."""
    from recall.actions._pages import writing

    if destroy:
        require_person("destroy a page")
    scope, operation = scope_here(vault), {"op": "destroy" if destroy else "forget", "id": name}
    result = writing.one(
        scope, "forget", "Destroyed" if destroy else "Forgot", operation, author(), dry_run=dry_run
    )
    if destroy and not dry_run:
        shutil.rmtree(
            scope.home.vault_cache(scope.vault), ignore_errors=True
        )  # the caches still hold its text
    emit(result, as_json)
