from typing import Annotated

import typer

from recall.launcher._commands import _common
from recall.launcher._commands._common import ClaimKeyOption, JsonOption, VaultOption
from recall.launcher._render import Result, emit
from recall.retrieval import _check


def run(
    text: Annotated[list[str] | None, typer.Argument(help="What you plan to do, or - to read it.")] = None,
    claim_key: ClaimKeyOption = None,
    vault: VaultOption = None,
    as_json: JsonOption = False,
) -> None:
    """Check a plan against the recorded decisions."""
    scope = _common.scope_here(vault)
    plan = _common.text_argument(text or [])
    with _common.catalog_of(scope) as catalog:
        data = _check.check(catalog, scope, plan, claim_key)
    emit(Result("check", data, _check.as_text(data)), as_json)
