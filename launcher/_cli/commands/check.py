from typing import Annotated

import typer

from recall.actions._result import Result
from recall.launcher._cli import options
from recall.launcher._cli.options import ClaimKeyOption, JsonOption, VaultOption
from recall.launcher._output import emit
from recall.retrieval._answers import plan_check


def run(
    text: Annotated[list[str] | None, typer.Argument(help="What you plan to do, or - to read it.")] = None,
    claim_key: ClaimKeyOption = None,
    vault: VaultOption = None,
    as_json: JsonOption = False,
) -> None:
    """Check a plan against the recorded decisions."""
    scope = options.scope_here(vault)
    plan = options.text_argument(text or [])
    with options.catalog_of(scope) as catalog:
        data = plan_check.check(catalog, scope, plan, claim_key)
    emit(Result("check", data, plan_check.as_text(data)), as_json)
