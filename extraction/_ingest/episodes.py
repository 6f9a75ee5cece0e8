"""Notice in a session that a command failed, something was done, and the command then worked."""

import json
import re
from typing import NamedTuple

from recall.adapters._base.records import Record
from recall.extraction._ingest.normalise import mark_hidden_failure
from recall.extraction._query.signatures import distinctive

_MOST_CALLS = 40  # after this many, too much has happened to say what helped
_MOST_STEPS = 5
_TRIMMINGS = re.compile(r" 2>&1| \| (?:tail|head|tee)\b.*")
_FILTER = re.compile(r" \| (?:e?grep|rg)\b.*")
# Added to a failing command, these make it pass without mending anything.
_HIDES = re.compile(r"\||;|/dev/null|--(?:ignore|deselect|skip|exclude|no-verify|help|version)| -k ")
_ONLY_LOOKS = re.compile(
    r"(?:cd \S+ && )?"
    r"(?:ls|cat|head|tail|nl|grep|rg|find|pwd|which|type|wc|tree|stat|file|env|echo|sleep|sed -n|recall"
    r"|git (?:status|diff|log|show|blame|grep))\b[^>]*$"
)


class _Failure(NamedTuple):
    number: int
    call: int
    command: str
    errors: dict[str, str]


class _Step(NamedTuple):
    call: int
    action: str  # "run" or "edit"
    target: str  # the command or the path


class FixRow(NamedTuple):
    """A row of the `fixes` table."""

    number: int  # of the failed call's record
    signature: str
    error: str
    fix: str  # as JSON


class Episodes:
    """Follows a session's tool calls, to find what made each failed command work."""

    def __init__(self) -> None:
        self._calls = 0
        self._open: dict[str, _Failure] = {}  # by the command, without a grep of its output
        self._steps: list[_Step] = []

    def observe(self, number: int, record: Record, paths: list[str]) -> list[FixRow]:
        """Take in a tool call, and return rows for the `fixes` table if it ends an episode."""
        self._calls += 1
        self._open = {key: f for key, f in self._open.items() if self._calls - f.call <= _MOST_CALLS}
        if not self._open:
            self._steps.clear()
        if record.action == "edit" and record.outcome in ("", "ok"):
            self._steps += [_Step(self._calls, "edit", path) for path in paths]
        if record.action != "run":
            return []
        mark_hidden_failure(record)  # earlier releases archived these as passed
        command = _TRIMMINGS.sub("", " ".join(record.command.split()))
        if record.outcome == "failed" and (errors := distinctive(record.text)):
            # If the error is still there, what was tried so far did not help.
            self._open[_FILTER.sub("", command)] = _Failure(number, self._calls, command, errors)
        return self._succeeded(record, command) if record.outcome == "ok" and self._open else []

    def _succeeded(self, record: Record, command: str) -> list[FixRow]:
        rows = []
        for unfiltered, failure in list(self._open.items()):
            if not (_is_retry(failure.command, command) or _is_retry(unfiltered, command)):
                continue
            # Not every error reads as one, and a pipe can hide the exit code.
            if any(line in record.text for line in failure.errors.values()):
                continue
            del self._open[unfiltered]
            since = ((step.action, step.target) for step in self._steps if step.call > failure.call)
            steps = list(dict.fromkeys(since))[-_MOST_STEPS:]
            steps += [("run", command)] if command not in (failure.command, unfiltered) else []
            fix = json.dumps({"command": failure.command, "steps": steps, "time": record.time})
            rows += [FixRow(failure.number, key, line, fix) for key, line in failure.errors.items() if steps]
        if not _ONLY_LOOKS.match(command):
            self._steps.append(_Step(self._calls, "run", command))
        return rows


def _is_retry(failed: str, command: str) -> bool:
    """Return whether a command is the failed one, perhaps with a flag, a variable or a step added."""
    if command == failed:
        return True
    if len(_HIDES.findall(command)) > len(_HIDES.findall(failed)):
        return False
    words = iter(command.split())
    is_extended = all(word in words for word in failed.split())
    return is_extended and " " in failed and not _ONLY_LOOKS.match(command)
