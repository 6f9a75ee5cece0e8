from typing import TypedDict

from recall.actions._result import Result
from recall.core._journal.journal import Journal
from recall.core._lean.paths import Home
from recall.core._lean.text import count
from recall.core._scratch import clear_scratch
from recall.launcher._cli.options import JsonOption
from recall.launcher._output import emit


class Unwrapped(TypedDict):
    removed: list[str]
    kept: list[str]  # since they were edited
    live_wraps: int
    server: str | None  # running, dead or stopped


def run(as_json: JsonOption = False) -> None:
    """Clear what a killed wrap left behind. Live wraps are not disturbed."""
    from recall.launcher._mcp.shared_server import SharedServer

    home = Home.find()
    journal, shared = Journal(home), SharedServer(home)
    cleared = journal.clear()
    had_server = shared.state() is not None
    shared.clear()
    for folder in (home.state, home.cache):
        clear_scratch(folder)
    state = shared.state()
    server = ("running" if state["running"] else "dead") if state else "stopped" if had_server else None
    live = len(journal.live_wraps())
    lines = [f"Removed {path}" for path in cleared["removed"]]
    lines += [f"Kept {path}, which was edited. Delete it if you do not need it." for path in cleared["kept"]]
    lines += ["The shared server is stopped, and its files are removed."] if server == "stopped" else []
    lines = lines or ["Nothing to clear."]
    lines += [f"{count(live, 'wrap')} still running."] if live else []
    lines += [f"The shared server is {server}, with {count(state['wraps'], 'wrap')}."] if state else []
    data: Unwrapped = {
        "removed": cleared["removed"],
        "kept": cleared["kept"],
        "live_wraps": live,
        "server": server,
    }
    emit(Result("unwrap", data, "\n".join(lines)), as_json)
