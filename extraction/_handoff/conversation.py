"""Gather what matters for carrying on, in one pass and in bounded memory."""

from collections import deque
from typing import Literal, NamedTuple, TypedDict, TypeVar

from recall.adapters._base.records import Record
from recall.extraction._handoff import wording
from recall.extraction._ingest.loader import relative
from recall.extraction._store.archive import Header

_SUBSTANTIAL = 200  # characters in a reply that does more than announce the next call
_MOST_KEPT = 100  # of each kind: more than a handoff can show
_Value = TypeVar("_Value")

Role = Literal["user", "correction", "answer", "agent"]


class Failure(TypedDict):
    command: str
    error: str
    passed_later: bool
    edited_later: bool  # files were, so the error may be mended


class Message(NamedTuple):
    number: int  # its place in the conversation
    role: Role
    text: str


NOTHING = Message(0, "agent", "")


class Conversation:
    """The state of the work after the records added so far, which may be of several sessions."""

    def __init__(self) -> None:
        self.task = self.opening = self.proposal = self.summary = NOTHING
        self.earlier_task = NOTHING
        self.prompts: deque[Message] = deque(maxlen=_MOST_KEPT)
        self.replies: deque[Message] = deque(maxlen=6)
        self.remarks: deque[Message] = deque(maxlen=8)  # short replies since the last prompt
        self.conclusions: deque[Message] = deque(maxlen=8)  # each earlier turn's last substantial reply
        self.responses: deque[Message] = deque(maxlen=3)  # to corrections: they say what was settled
        # These are by their text, so that what is repeated counts once.
        self.rules: dict[str, Message] = {}  # meant for good: no number of later constraints displaces them
        self.constraints: dict[str, Message] = {}
        self.other_corrections: dict[str, Message] = {}  # and answers, in no words that plainly bind
        self.dead_ends: dict[str, Message] = {}
        self.edited: dict[str, None] = {}
        self.calls: dict[str, None] = {}  # commands run and files read since the last prompt
        self.steps: list[str] = []
        self.failure: Failure | None = None
        self.failed_at = self.forgotten_constraints = self._count = self._proposed_at = 0
        self.is_proposal_refused = self._was_stopped = self._awaits_response = False
        self._open_failures: dict[str, tuple[Failure, int]] = {}  # since the last prompt, by their tool
        self._prompt_time = 0.0
        self._unanswered = ""  # the agent's last reply, if nothing has followed it
        self._assent = NOTHING  # to a question. It matters only until the user says more

    def add(self, record: Record, header: Header) -> None:
        self._count += 1
        if record.kind == "tool":
            self._add_call(record, header)
        elif record.kind == "interrupt":
            self._was_stopped = True
        elif record.in_subagent or not record.text:
            return
        elif record.kind == "prompt":
            self._add_prompt(record)
        elif record.kind == "compaction":
            self.summary = Message(self._count, "agent", record.text)
        elif record.kind == "reply":
            self._add_reply(record)

    def _add_prompt(self, record: Record) -> None:
        text, was_stopped, self._was_stopped = record.text, self._was_stopped, False
        question, self._unanswered = wording.question_in(self._unanswered), ""
        if self.replies and self.replies[-1] not in self.conclusions:
            self.conclusions.append(self.replies[-1])
        if self._assent in self.prompts:
            self.prompts.remove(self._assent)
        if question and self.opening.text and not record.form and wording.is_bare_answer(text):
            self.prompts.append(Message(self._count, "answer", f'{text} (to: "{question}")'))
            self._assent = NOTHING if wording.chooses(text) else self.prompts[-1]
            self.remarks.clear()
            return
        if wording.says_nothing(text):
            self.task = self.task if self.task.text else Message(self._count, "user", text)
            return
        self._open_failures.clear()
        is_first = not self.opening.text
        # A long prompt after a stop is new work, such as a plan that is carried out in a fresh context.
        is_correction = record.form == "refusal" or (
            not is_first and len(text) < 1000 and (was_stopped or wording.corrects(text))
        )
        role: Role = "answer" if record.form == "answer" else "correction" if is_correction else "user"
        message = Message(self._count, role, text)
        if is_first:
            self.task = self.opening = message
        elif role != "answer" and not question and wording.drops_task(text):
            self.earlier_task, self.task, self.proposal, self.steps = self.task, message, NOTHING, []
        elif role == "user" and wording.sets_task(text, bool(self.steps)):
            self.earlier_task, self.task = self.task, message
        self.prompts.append(message)
        self.remarks.clear()
        self.calls.clear()
        self._prompt_time = record.time
        self._awaits_response = is_correction
        found = wording.constraints(text)
        if role != "user" and not found:
            self.forgotten_constraints += _keep(self.other_corrections, text, message)
        for part in [text] if found and role != "user" and len(text) < 400 else found:
            kept = self.rules if wording.is_for_good(part) else self.constraints
            self.forgotten_constraints += _keep(kept, part, message._replace(text=part))
        self._add_dead_ends(message)

    def _add_reply(self, record: Record) -> None:
        message = Message(self._count, "agent", record.text)
        self._unanswered = record.text
        if record.form == "plan":
            self.proposal, self.is_proposal_refused, self._proposed_at = message, False, self._count
        elif not wording.says_nothing(record.text):
            if not self._has_presented_plan() and wording.lays_out_plan(record.text):
                self.proposal, self.is_proposal_refused = message, False
            is_substantial = len(record.text) >= _SUBSTANTIAL
            if self.remarks and wording.only_announces(self.remarks[-1].text):
                self.remarks.pop()  # it has been done since
            (self.replies if is_substantial else self.remarks).append(message)
            if is_substantial and self._awaits_response:
                self.responses.append(message)
                self._awaits_response = False
            self._add_dead_ends(message)

    def _has_presented_plan(self) -> bool:
        """Tell whether a plan from plan mode still stands. No ordinary reply replaces that."""
        is_presented = self.proposal.text and self.proposal.number == self._proposed_at
        is_of_task = self.proposal.number > self.task.number or self.proposal.text[:2000] in self.task.text
        return bool(is_presented and is_of_task and not self.is_proposal_refused)

    def _add_dead_ends(self, message: Message) -> None:
        for text in wording.dead_ends(message.text):
            _keep(self.dead_ends, text, message._replace(text=text))

    def _add_call(self, record: Record, header: Header) -> None:
        self._was_stopped |= record.outcome == "refused"
        if not record.in_subagent:
            self._unanswered = ""
            self._note_call(record, header)
        if self.proposal.text and self._proposed_at == self._count - 1:  # the call that presents it
            self.is_proposal_refused = record.outcome == "refused"
        if record.action == "plan" and record.command and not record.in_subagent:
            self.steps = [line[4:] for line in record.command.splitlines() if line.startswith("[ ] ")]
        elif record.action == "edit" and record.outcome in ("", "ok"):
            for path in record.files:
                _keep(self.edited, relative(path, header.folder, header.root), None)
            for failure in filter(None, [self.failure, *(one for one, _ in self._open_failures.values())]):
                failure["edited_later"] = True
        elif record.action == "run" and record.outcome == "failed" and not wording.only_looks(record.command):
            self.failure = {
                "command": record.command,
                "error": record.text,
                "passed_later": False,
                "edited_later": False,
            }
            self.failed_at = self._count
            if "not found" not in record.text[:200]:  # then it is tried under another name
                _keep(self._open_failures, wording.tool_of(record.command), (self.failure, self._count))
        elif record.action == "run" and record.outcome == "ok" and self.failure:
            self._add_success(record.command)

    def _note_call(self, record: Record, header: Header) -> None:
        if record.outcome not in ("", "ok"):
            self.calls.pop(f"`{record.command}`", None)
            return
        if record.time < self._prompt_time:  # readers give a call that had no result last of all
            return
        read = record.files if record.action == "read" else ()
        if record.action == "run" and (printed := wording.file_printed(record.command)):
            read = (printed,)
        elif record.action == "run" and not wording.only_looks(record.command):
            ending = "" if record.outcome else " (no result recorded)"
            _keep(self.calls, f"`{record.command}`{ending}", None)
        for path in read:
            _keep(self.calls, f"read {relative(path, header.folder, header.root)}", None)

    def _add_success(self, command: str) -> None:
        """Note that a command passed. A failure that it had displaced, and that still stands, comes back."""
        self._open_failures.pop(wording.tool_of(command), None)
        if self.failure and command == self.failure["command"]:
            self.failure["passed_later"] = True
            if self._open_failures:
                self.failure, self.failed_at = next(reversed(self._open_failures.values()))


def _keep(latest: dict[str, _Value], key: str, value: _Value) -> int:
    """Put an entry last, and forget the oldest if there are too many. Return how many were forgotten."""
    latest.pop(key, None)
    latest[key] = value
    if len(latest) <= _MOST_KEPT:
        return 0
    del latest[next(iter(latest))]
    return 1
