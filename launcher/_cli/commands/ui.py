import contextlib
from typing import Annotated, TypedDict

import typer

from recall.actions._result import Result
from recall.core._lean.errors import InvalidInput
from recall.launcher._cli.options import JsonOption, VaultOption, catalog_of, scope_here
from recall.launcher._output import emit


class Served(TypedDict):
    url: str
    vault: str


def run(
    port: Annotated[int, typer.Option(min=0, max=65535, help="0: any free one.")] = 0,
    no_open: Annotated[bool, typer.Option("--no-open", help="Only print the address.")] = False,
    demo: Annotated[
        bool, typer.Option("--demo", help="Show the example vault, with made-up history.")
    ] = False,
    vault: VaultOption = None,
    as_json: JsonOption = False,
) -> None:
    """Open a local web page: playground, pages, review, search, sessions, profile and charts."""
    from recall.launcher._web.demo import example
    from recall.launcher._web.serving import Server

    if demo and vault:
        raise InvalidInput("--demo has a vault of its own. Leave out --vault, or --demo.")
    with Server(port) as server, example() if demo else contextlib.nullcontext(scope_here(vault)) as scope:
        with catalog_of(
            scope
        ):  # a large vault is read now, with a progress bar, and a missing one is an error
            pass
        emit(
            Result[Served](
                "ui", {"url": server.url, "vault": scope.vault}, f"{server.url}\nCtrl-C stops it."
            ),
            as_json,
        )
        server.serve(scope, is_demo=demo, open_browser=not no_open)
