"""The page's address, its token, and opening a browser on it.

The token is the first part of every path. A cookie would also be sent to any other server on 127.0.0.1.
"""

import asyncio
import contextlib
import os
import signal
import sys
import threading
import webbrowser

from starlette.requests import HTTPConnection
from starlette.responses import RedirectResponse
from starlette.routing import Mount, Route, Router

from recall.core._lean.scope import Scope
from recall.launcher import _loopback
from recall.launcher._web.app import Site

_SCREENS = ("DISPLAY", "WAYLAND_DISPLAY", "WSL_DISTRO_NAME", "BROWSER")


class Server(contextlib.AbstractContextManager["Server"]):
    def __init__(self, port: int) -> None:
        self._listener = _loopback.listen(port)
        self._port: int = self._listener.getsockname()[1]
        self._token = _loopback.new_token()
        # Others can read the browser's command line, so that gets a ticket which works once.
        self._ticket = _loopback.new_token()
        self._origin = f"http://{_loopback.ADDRESS}:{self._port}"
        self.url = f"{self._origin}/{self._token}/"

    def __exit__(self, *_: object) -> None:
        self._listener.close()

    def serve(self, scope: Scope, *, is_demo: bool, open_browser: bool) -> None:
        """Serve the page until the process is interrupted or terminated."""
        routes = [Mount(f"/{self._token}", Site(scope, is_demo).app), Route(f"/{self._ticket}", self._redeem)]
        app = _loopback.guarded(Router(routes), self._port, self._admit, _first_part)
        # With no screen, a text browser would take over the terminal.
        if open_browser and (sys.platform == "darwin" or any(map(os.environ.get, _SCREENS))):
            threading.Thread(
                target=webbrowser.open, args=[f"{self._origin}/{self._ticket}"], daemon=True
            ).start()
        signal.signal(signal.SIGTERM, signal.default_int_handler)
        with contextlib.suppress(KeyboardInterrupt):
            asyncio.run(_loopback.serve(app, self._listener))

    def _admit(self, given: str) -> object:
        return _loopback.only(self._token)(given) or _loopback.only(self._ticket)(given)

    async def _redeem(self, request: HTTPConnection) -> RedirectResponse:
        self._ticket = self._token
        return RedirectResponse(f"/{self._token}/", 303)


def _first_part(request: HTTPConnection) -> str:
    return str(request.scope["path"].lstrip("/").partition("/")[0])
