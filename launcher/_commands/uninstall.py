from typing import Annotated

import typer

from recall.adapters._registry import ALL
from recall.launcher._commands._common import JsonOption
from recall.launcher._render import emit


def run(
    agent: Annotated[str | None, typer.Argument(help="As for install or instruct.")] = None,
    everything: Annotated[bool, typer.Option("--all", help="Every agent.")] = False,
    scope: Annotated[
        str | None, typer.Option(metavar="user|project", help="Only this one. Without it, everywhere.")
    ] = None,
    as_json: JsonOption = False,
) -> None:
    """Undo `recall install` and `recall instruct --write`. Pages and history stay."""
    from recall.launcher import _actor, _installing

    name = _installing.chosen(agent, everything, ALL)
    _actor.require_person("uninstall recall")
    emit(_installing.uninstall(name, scope), as_json)
