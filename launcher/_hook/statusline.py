"""The status line. An agent asks for it after every message, so it imports as little as the hook."""

from __future__ import annotations

import os

from recall.adapters._base.events import text_in
from recall.core._lean import quick_json
from recall.core._lean.paths import Home
from recall.core._system.posix import Deadline, OutOfTime
from recall.retrieval._push import tally

_SECONDS_FOR_INPUT = 0.5
_MOST_INPUT = 1 << 20


def session_meant(home: Home) -> str:
    """Return the session that JSON on standard input names, else the latest in this project."""
    data = b""
    try:
        with Deadline(_SECONDS_FOR_INPUT):
            while not os.isatty(0) and len(data) < _MOST_INPUT and (chunk := os.read(0, _MOST_INPUT)):
                data += chunk
    except (OutOfTime, OSError):
        pass
    try:
        named = text_in(quick_json.loads(data), "session_id") if data else ""
    except ValueError:
        named = ""
    return named or tally.latest_in(home, os.path.realpath(os.getcwd()))


def show(home: Home) -> None:
    try:
        if line := tally.line(tally.counts(home, session_meant(home))):
            os.write(1, line.encode() + b"\n")
    except OSError:
        pass  # a status line has no room for an error
