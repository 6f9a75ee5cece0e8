"""Make a handoff for another agent, from a session's records and git alone."""

import os
from collections import deque
from collections.abc import Iterable
from typing import Any

from recall.adapters._base.records import Record
from recall.core._config.projects import git
from recall.core._lean.redaction import redact
from recall.core._lean.text import ends_of, one_line
from recall.core._times import iso
from recall.extraction._ingest.loader import relative
from recall.extraction._signals import prompts
from recall.extraction._store.archive import Header
from recall.extraction._store.signal_kinds import CORRECTIONS

_CORRECTING = (*CORRECTIONS, "ban")
_MOST_FILES = 15


def _corrects(prompt: str) -> bool:
    return any(signal.kind in _CORRECTING for signal in prompts.signals(prompt, is_first=False))


class Digest:
    """What matters for carrying on, gathered in one pass so that a session's size does not matter."""

    def __init__(self, header: Header, records: Iterable[Record]) -> None:
        self.header = header
        self.goal = self.reply = self.plan = ""
        self.requests: deque[str] = deque(maxlen=4)
        self.corrections: deque[str] = deque(maxlen=4)
        self.edited: dict[str, None] = {}
        self.failure: dict[str, Any] | None = None
        self.started = self.ended = 0.0
        self._was_stopped = False
        for record in records:
            self.started, self.ended = (
                min(self.started or record.time, record.time),
                max(self.ended, record.time),
            )
            self._add_call(record) if record.kind == "tool" else self._add_message(record)

    def _add_message(self, record: Record) -> None:
        if record.kind == "interrupt":
            self._was_stopped = True
        elif record.kind == "reply" and not record.in_subagent:
            self.reply = record.text
        elif record.kind == "prompt":
            line = one_line(ends_of(record.text, 400))
            if not self.goal:
                self.goal = one_line(ends_of(record.text, 700))
            else:
                self.requests.append(line)
                if self._was_stopped or _corrects(record.text):
                    self.corrections.append(line)
            self._was_stopped = False

    def _add_call(self, record: Record) -> None:
        self._was_stopped |= record.outcome == "refused"
        if record.action == "plan" and record.command and not record.in_subagent:
            self.plan = record.command
        elif record.action == "edit" and record.outcome in ("", "ok"):
            for path in (relative(path, self.header.folder, self.header.root) for path in record.files):
                self.edited.pop(path, None)
                self.edited[path] = None
        elif record.action == "run" and record.outcome == "failed":
            self.failure = {"command": record.command, "error": record.text[-600:], "passed_later": False}
        elif record.outcome == "ok" and self.failure and record.command == self.failure["command"]:
            self.failure["passed_later"] = True

    def brief(self, checkout: str) -> dict[str, Any]:
        """Return the handoff's data.

        `checkout` is the working tree whose uncommitted changes are reported.
        """
        header = self.header
        changes = (
            git(checkout, "--no-optional-locks", "-c", "core.quotepath=off", "status", "--short")
            if os.path.isdir(checkout)
            else []
        )
        return {
            "session": header.session,
            "agent": header.agent,
            "project": header.project,
            "ended": iso(self.ended),
            "goal": self.goal,
            "requests": list(self.requests),
            "corrections": list(self.corrections),
            "plan": [one_line(line[4:], 200) for line in self.plan.splitlines() if line.startswith("[ ] ")][
                :12
            ],
            "files": list(self.edited)[-_MOST_FILES:],
            "last_failure": self.failure,
            "last_reply": one_line(ends_of(self.reply, 500)),
            "uncommitted": [redact(line) for line in changes[:_MOST_FILES]],
            "uncommitted_total": len(changes),
        }


def as_text(brief: dict[str, Any]) -> str:
    """Return a handoff as the text that the next agent reads."""
    failure, more = brief["last_failure"], brief["uncommitted_total"] - len(brief["uncommitted"])
    sections = {
        "Goal": [brief["goal"]],
        "Latest requests": [
            line + " (a correction)" * (line in brief["corrections"]) for line in brief["requests"]
        ],
        "Earlier corrections": [line for line in brief["corrections"] if line not in brief["requests"]],
        "Open plan": brief["plan"],
        "Files edited": [", ".join(brief["files"])],
        "Last failing command": [
            f"`{one_line(failure['command'], 300)}`" + " (it passed later)" * failure["passed_later"],
            "" if failure["passed_later"] else one_line(failure["error"]),
        ]
        if failure
        else [],
        "Last reply": [brief["last_reply"]],
        "Uncommitted changes": [
            ", ".join(map(str.strip, brief["uncommitted"])) + f", and {more} more" * (more > 0)
        ],
    }
    lines = [f"Session {brief['session']} in {brief['agent']}, last active {brief['ended']}."]
    for title, items in sections.items():
        lines += [f"{title}:", *(f"- {one_line(item)}" for item in items if item)] if any(items) else []
    return "\n".join(lines)
