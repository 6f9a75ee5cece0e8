"""Check the state of the MCP server that wraps share."""

from collections.abc import Iterator

from recall.core._lean.scope import Scope
from recall.core._lean.text import count
from recall.launcher._doctor.check import Check
from recall.launcher._mcp.shared_server import SharedServer, status_of, url_of

_SECONDS_TO_ANSWER = 5


def check_server(scope: Scope) -> Iterator[Check]:
    state = SharedServer(scope.home).state()
    if state is None:
        if scope.settings["mcp.shared"]:
            yield Check("server", "ok", "not running; the next wrap starts it")
        return
    users = count(state["wraps"], "wrap")
    if not state["wraps"]:
        left = "it runs with no wrap" if state["running"] else "one that has ended left its files"
        yield Check("server", "warn", left, "Run `recall doctor clean`.", SharedServer(scope.home).clear)
    elif not state["running"]:
        fix = "Start any wrap that shares it: that brings it back for all of them."
        yield Check("server", "fail", f"it has died under {users}", fix)
    elif not state["port"] or status_of(state["port"], "", _SECONDS_TO_ANSWER) != 401:
        fix = f"If that lasts, end process {state['pid']}, and the next wrap starts another."
        yield Check("server", "fail", f"it runs for {users} but does not answer", fix)
    else:
        yield Check("server", "ok", f"{url_of(state['port'])}, pid {state['pid']}, for {users}")
