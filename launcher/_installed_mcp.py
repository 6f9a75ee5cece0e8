"""The MCP server of a session that has no launch record: `python -m ... AGENT [--relay]`."""

import os
import sys

from recall.adapters import _registry
from recall.core._errors import RecallError
from recall.core._locate import locate
from recall.core._paths import Home
from recall.core._scope import DISTILLING
from recall.launcher import _launches, _mcp
from recall.launcher._hook import INSTALLED
from recall.launcher._installed_scope import scope_of
from recall.launcher._render import say


def serve(agent: str, is_relay: bool) -> None:
    if os.environ.get(DISTILLING):
        return _mcp.build_idle().run()
    hook = [*_launches.HOOK, INSTALLED, *Home.find().folders(), agent] if is_relay else None
    try:
        # Wrap starts an agent without hooks in this way too, so there a live wrap's vault counts.
        scope = (scope_of if agent in _registry.NAMES else locate)(os.getcwd())
    except RecallError as error:
        say(f"recall: {error}")
    else:
        if scope.settings["offer.mcp"]:
            return _mcp.build(scope, hook, f"process:{agent}").run()
    return (_mcp.build_relay(hook) if hook else _mcp.build_idle()).run()


if __name__ == "__main__":
    serve(sys.argv[1], "--relay" in sys.argv[2:])
