from typing import Annotated

import typer

from recall.core import _files
from recall.launcher._commands._common import VaultOption, scope_here


def run(vault: VaultOption = None, launch: Annotated[str | None, typer.Option(hidden=True)] = None) -> None:
    """Serve the vault to an MCP client, on stdio."""
    from recall.launcher._hook import LAUNCH_FORMAT, read_launch
    from recall.launcher._launches import hook_command
    from recall.launcher._mcp import build

    if launch is None:
        build(scope_here(vault)).run()
    else:
        scope = read_launch(launch)
        build(scope, hook_command(_files.read_record(launch, LAUNCH_FORMAT)["agent"], launch)).run()
