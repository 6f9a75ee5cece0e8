from typing import Annotated

import typer

from recall.core import _times
from recall.launcher import _results
from recall.launcher._commands import _common as common
from recall.launcher._render import emit
from recall.vault._selection import Selection


def run(
    role: common.RoleOption = None,
    claim_key: common.ClaimKeyOption = None,
    validity: common.ValidityOption = None,
    current: common.CurrentOption = False,
    historical: common.HistoricalOption = False,
    agent: Annotated[str | None, typer.Option(help="Only what this agent wrote or learned.")] = None,
    since: common.SinceOption = None,
    until: common.UntilOption = None,
    source: Annotated[str, typer.Option(help="A part of the path, or of the author.")] = "",
    all_projects: common.AllProjectsOption = False,
    vault: common.VaultOption = None,
    as_json: common.JsonOption = False,
    minimal: common.MinimalOption = False,
) -> None:
    """List pages and notes. Retired ones come last."""
    role, claim_key, validity = (text and text.lower() for text in (role, claim_key, validity))
    agent = common.known_agent(agent)
    dates = _times.parse(since), _times.parse(until, is_end=True)
    selection = Selection(role, claim_key, validity, current, historical, agent, *dates, source).checked()
    with common.catalog_of(scope := common.scope_here(vault)) as catalog:
        emit(_results.listed(catalog, scope, selection, all_projects=all_projects), as_json, minimal)
