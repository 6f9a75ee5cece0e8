"""Make a handoff for another agent, from a session's records and git alone."""

import os
from collections import deque
from collections.abc import Iterable
from typing import TypedDict

from recall.adapters._base.records import Record
from recall.core._git import git_lines
from recall.core._lean.redaction import redact
from recall.core._lean.text import ends_of, one_line
from recall.core._times import iso
from recall.extraction._ingest.loader import relative
from recall.extraction._signals import prompts
from recall.extraction._store.archive import Header
from recall.extraction._store.signal_kinds import CORRECTIONS

_CORRECTING = (*CORRECTIONS, "ban")
_MOST_FILES = 15


class Failure(TypedDict):
    command: str
    error: str
    passed_later: bool


class Handoff(TypedDict):
    session: str
    agent: str
    project: str
    ended: str
    goal: str
    requests: list[str]
    corrections: list[str]
    plan: list[str]  # its open steps
    files: list[str]  # those edited
    last_failure: Failure | None
    last_reply: str
    uncommitted: list[str]  # the first lines of `git status --short`
    uncommitted_total: int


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
        self.failure: Failure | None = None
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

    def handoff(self, checkout: str) -> Handoff:
        """Return the handoff's data.

        `checkout` is the working tree whose uncommitted changes are reported.
        """
        header = self.header
        changes = (
            git_lines(checkout, "--no-optional-locks", "-c", "core.quotepath=off", "status", "--short")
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


def as_text(handoff: Handoff) -> str:
    """Return a handoff as the text that the next agent reads."""
    failure, more = handoff["last_failure"], handoff["uncommitted_total"] - len(handoff["uncommitted"])
    uncommitted, failing = ", ".join(map(str.strip, handoff["uncommitted"])), []
    if failure:
        command, error = f"`{one_line(failure['command'], 300)}`", one_line(failure["error"])
        failing = [f"{command} (it passed later)"] if failure["passed_later"] else [command, error]
    sections = {
        "Goal": [handoff["goal"]],
        "Latest requests": [
            f"{line} (a correction)" if line in handoff["corrections"] else line
            for line in handoff["requests"]
        ],
        "Earlier corrections": [line for line in handoff["corrections"] if line not in handoff["requests"]],
        "Open plan": handoff["plan"],
        "Files edited": [", ".join(handoff["files"])],
        "Last failing command": failing,
        "Last reply": [handoff["last_reply"]],
        "Uncommitted changes": [f"{uncommitted}, and {more} more" if more else uncommitted],
    }
    lines = [f"Session {handoff['session']} in {handoff['agent']}, last active {handoff['ended']}."]
    for title, items in sections.items():
        lines += [f"{title}:", *(f"- {one_line(item)}" for item in items if item)] if any(items) else []
    return "\n".join(lines)
