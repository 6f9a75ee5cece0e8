from typing import Annotated

import typer

from recall.core._paths import Home
from recall.launcher._commands._common import JsonOption
from recall.launcher._render import Result, emit


def run(
    session: Annotated[
        str | None,
        typer.Option(metavar="ID", help="By default `session_id` in JSON on stdin, else the latest here."),
    ] = None,
    as_json: JsonOption = False,
) -> None:
    """Print `rc:3/12 !2 +1`: prompts that brought a page, guard questions, pushes from tool calls."""
    from recall.launcher._statusline import session_meant
    from recall.retrieval import _tally

    home = Home.find()
    counts = _tally.counts(home, session := session or session_meant(home))
    line = _tally.line(counts)
    emit(Result("statusline", {"session": session or None, **counts, "line": line}, line), as_json)
