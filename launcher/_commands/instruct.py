from typing import Annotated

import typer

from recall.adapters._registry import ALL
from recall.launcher._commands._common import JsonOption
from recall.launcher._render import emit


def run(
    agent: Annotated[str, typer.Argument(help=f"{', '.join(ALL)}.")],
    write: Annotated[bool, typer.Option("--write", help="Keep it in this project's AGENTS.md.")] = False,
    as_json: JsonOption = False,
) -> None:
    """Print a primer that tells an agent with no hooks how to use recall."""
    from recall.launcher._installing import chosen
    from recall.launcher._instructing import instruct

    emit(instruct(chosen(agent, False, ALL), write), as_json)
