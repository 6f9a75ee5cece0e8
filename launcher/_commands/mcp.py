from typing import Annotated

import typer

from recall.core._files import read_record
from recall.launcher._commands._common import VaultOption, scope_here

# For wrap's own use: the launch record, and the agent whose tool hooks the server is to pass on.
_Internal = Annotated[str | None, typer.Option(hidden=True)]


def run(
    vault: VaultOption = None,
    allow_write: Annotated[bool, typer.Option("--allow-write", help="Offer remember and apply.")] = False,
    launch: _Internal = None,
    relay: _Internal = None,
    idle: Annotated[bool, typer.Option("--idle", hidden=True)] = False,
) -> None:
    """Serve the vault to an MCP client, on stdio."""
    from recall.launcher import _mcp
    from recall.launcher._hook import LAUNCH_FORMAT, read_launch
    from recall.launcher._launches import hook_command

    if idle:
        return _mcp.build_idle().run()
    scope = read_launch(launch) if launch else scope_here(vault)
    if launch and relay and not scope.settings.get("offer.mcp", True):
        return _mcp.build_relay(hook_command(relay, launch)).run()
    agent = read_record(launch, LAUNCH_FORMAT)["agent"] if launch else "mcp" if allow_write else ""
    return _mcp.build(
        scope, hook_command(relay, launch) if launch and relay else None, agent and f"process:{agent}"
    ).run()
