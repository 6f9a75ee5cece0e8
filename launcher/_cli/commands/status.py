import os
from typing import Any

from recall.actions._result import Result, table
from recall.core._journal.journal import Journal
from recall.core._lean.text import count
from recall.launcher._cli.options import JsonOption, VaultOption, catalog_of, scope_here
from recall.launcher._output import emit
from recall.vault._guard import arming


def _describe(server: dict[str, Any]) -> str:
    if not server["running"]:
        return "It has died. See `recall doctor`."
    return f"port {server['port']}, pid {server['pid']}, for {count(server['wraps'], 'wrap')}"


def run(vault: VaultOption = None, as_json: JsonOption = False) -> None:
    """Show the vault, the project, the live wraps and what distilling has spent."""
    from recall.actions._history import distill_daily
    from recall.launcher._mcp.shared_server import SharedServer

    scope = scope_here(vault)
    kinds: list[bool] = []
    if exists := os.path.isdir(scope.vault):
        with catalog_of(scope) as catalog:
            kinds = [page.is_page for page in catalog.pages()]
    shown = ("agent", "pid", "started", "folder", "vault")
    wraps = [{key: wrap.get(key) for key in shown} for wrap in Journal(scope.home).live_wraps()]
    pages, notes, guards = sum(kinds), kinds.count(False), len(arming.armed(scope))
    distilling = distill_daily.status(scope)
    server = SharedServer(scope.home).state()
    holds = f"{count(pages, 'page')}, {count(notes, 'note')}, {count(guards, 'armed guard')}"
    rows = [
        ("vault", f"{scope.vault} ({scope.chosen_by})"),
        ("", holds if exists else "It does not exist. Make it with `recall init --vault PATH`."),
        ("project", scope.project),
        ("config", scope.home.config_file),
        ("log", scope.home.hook_log),
        *distilling.rows,
        *([("server", _describe(server))] if server else []),
        ("wraps", f"{len(wraps)} live"),
        *(
            ("", "{agent}, pid {pid}, since {started}, in {folder}, vault {vault}".format(**wrap))
            for wrap in wraps
        ),
    ]
    data = {
        "vault": scope.vault,
        "vault_exists": exists,
        "project": scope.project,
        "pages": pages,
        "notes": notes,
        "guards": guards,
        "config": scope.home.config_file,
        "log": scope.home.hook_log,
        "wraps": wraps,
        "server": server,
        "distill": distilling.data,
    }
    emit(Result("status", data, table(rows)), as_json)
