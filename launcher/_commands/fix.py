from typing import Annotated

import typer

from recall.launcher._commands import _common
from recall.launcher._commands._common import AllProjectsOption, JsonOption, LimitOption, MinimalOption
from recall.launcher._render import emit


def run(
    error: Annotated[list[str], typer.Argument(help="The error, or a part of it. - is standard input.")],
    all_projects: AllProjectsOption = False,
    limit: LimitOption = 5,
    as_json: JsonOption = False,
    minimal: MinimalOption = False,
) -> None:
    """Show what was done after this error before, when it then went away."""
    from recall.launcher._history import fixes

    scope = _common.scope_here(None)
    emit(
        fixes(scope, _common.history_filter(scope, all_projects), _common.text_argument(error), limit),
        as_json,
        minimal,
    )
