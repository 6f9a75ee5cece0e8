from typing import Annotated

import typer

from recall.launcher import _results
from recall.launcher._commands import _common
from recall.launcher._commands._common import (
    AgentOption,
    AllProjectsOption,
    JsonOption,
    LimitOption,
    MinimalOption,
    SinceOption,
    VaultOption,
)
from recall.launcher._render import emit
from recall.retrieval._search import Request

_Text = str | None


def run(
    text: Annotated[list[str], typer.Argument(help="Any words. Put -- before text that starts with a dash.")],
    literal: Annotated[
        bool, typer.Option("--literal", help="Find this exact substring, in any case.")
    ] = False,
    kind: Annotated[
        _Text, typer.Option(help="page, note, history, prompt, reply, tool, or a page's type.")
    ] = None,
    role: Annotated[_Text, typer.Option(help="In the history: user, assistant or tool.")] = None,
    source: Annotated[
        _Text, typer.Option(help="vault, history, a session's id, or a part of a path.")
    ] = None,
    agent: AgentOption = None,
    since: SinceOption = None,
    until: Annotated[_Text, typer.Option(metavar="WHEN", help="Up to and including this date.")] = None,
    most: Annotated[
        int | None, typer.Option("--max-chars", min=1, help="Drop the last results to fit.")
    ] = None,
    limit: LimitOption = 10,
    all_projects: AllProjectsOption = False,
    vault: VaultOption = None,
    as_json: JsonOption = False,
    minimal: MinimalOption = False,
) -> None:
    """Search pages, notes and the history of all your agents."""
    scope = _common.scope_here(vault)
    where = _common.history_filter(scope, all_projects, agent, since, until)
    request = Request(
        _common.text_argument(text), where, limit, literal, kind and kind.lower(), role, source or ""
    )
    with _common.catalog_of(scope) as catalog:
        emit(_results.searched(catalog, scope, request, most), as_json, minimal)
