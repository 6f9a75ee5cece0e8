"""One hook call: payload in, answer out, always exit 0, within a second unless the user typed a command.

Everything imported on the way to a prompt's answer uses only the parts of the standard library that are
built in or written in C. `re`, `json`, `typing` or `dataclasses` would each cost a third of the budget.
"""

from __future__ import annotations

import os
import time

from recall.adapters import _events, _registry
from recall.core import _files, _json, _log
from recall.core._errors import RecallError
from recall.core._posix import Deadline, OutOfTime
from recall.core._scope import DISTILLING, Scope
from recall.retrieval._verdict import decide

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, NoReturn

LAUNCH_FORMAT = 1
_SECONDS = 0.85
_SECONDS_FOR_REBUILD = 0.75
_MOST_INPUT = 64 << 20


def read_launch(path: str) -> Scope:
    return Scope.from_record(_files.read_record(path, LAUNCH_FORMAT)["scope"])


def main(arguments: list[str]) -> NoReturn:
    try:
        if not os.environ.get(DISTILLING):
            _serve(arguments[0], read_launch(arguments[1]))
    finally:
        os._exit(0)  # whatever happened; and tidying up the interpreter takes longer than scoring


def _serve(agent: str, scope: Scope) -> None:
    started = time.monotonic()
    entry: dict[str, Any] = {"agent": agent, "vault": scope.vault, "project": scope.project, "errors": []}
    try:
        with Deadline(_SECONDS):
            output = _answer(agent, scope, entry, started + _SECONDS_FOR_REBUILD)
        if output:
            os.write(1, _json.dumps(output).encode() + b"\n")
    except OutOfTime:
        stage = "working" if "event" in entry else "waiting for its input"
        entry["errors"].append(f"The hook ran out of time while {stage}.")
    except Exception as error:
        cause = str(error) if isinstance(error, RecallError) else f"{type(error).__name__}: {error}"
        entry["errors"].append(_log.excerpt(cause)[:500])
    entry["ms"] = round((time.monotonic() - started) * 1000, 1)
    _log.append(scope.home, {key: value for key, value in entry.items() if value})


def _answer(agent: str, scope: Scope, entry: dict[str, Any], wait_until: float) -> dict[str, Any] | None:
    dialect = _registry.dialect(agent)
    payload = _read_payload()
    event = dialect.read(payload)
    entry["event"] = "ignored"
    if event is None:
        return None
    if answer := _events.text_in(payload, _events.ANSWERED):
        event.kind, event.text = _events.ANSWER, answer
    if os.environ.get("RECALL_INJECT") == "0":
        scope.settings["push.enabled"] = False
    if os.environ.get("RECALL_DEBUG") == "1":
        scope.settings["debug"] = True
    entry.update(event=event.kind, session=event.session[:200])
    if event.kind == _events.COMMAND:
        return dialect.write(payload, _command(event.text, scope, agent))
    return dialect.write(payload, decide(event, scope, entry, wait_until))


def _command(typed: str, scope: Scope, agent: str) -> _events.Verdict:
    with Deadline(_events.COMMAND_SECONDS + 1):  # replaces the hook's own: here the user asked to wait
        from recall.launcher._slash import answer

        return _events.Verdict(decision="deny", reason=answer(typed, scope, agent))


def _read_payload() -> dict[str, Any]:
    data = bytearray()
    while chunk := os.read(0, 1 << 20):
        data += chunk
        if len(data) > _MOST_INPUT:
            raise RecallError(f"The hook's input is larger than {_MOST_INPUT >> 20} MB.")
    try:
        payload = _json.loads(bytes(data))
    except ValueError as error:
        raise RecallError(f"The hook's input is not JSON: {error}") from None
    if not isinstance(payload, dict):
        raise RecallError("The hook's input is not a JSON object.")
    return payload
