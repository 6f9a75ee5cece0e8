"""Turn Claude Code's tool calls and their results into records."""

import re

from recall.adapters._base import dialogs
from recall.adapters._base.changes import changes_in
from recall.adapters._base.events import joined_text, text_in
from recall.adapters._base.reading import Table, plan_lines, table_in
from recall.adapters._base.records import Action, Outcome, Record
from recall.adapters._claude.typed_ahead import TypedAhead

INTERRUPTED = "[Request interrupted by user"
_ACTIONS: dict[str, Action] = {
    **dict.fromkeys(("Bash", "PowerShell", "Monitor"), "run"),
    **dict.fromkeys(("Read", "NotebookRead"), "read"),
    **dict.fromkeys(("Edit", "MultiEdit", "Write", "NotebookEdit"), "edit"),
    **dict.fromkeys(("TodoWrite", "TaskCreate", "TaskUpdate"), "plan"),
}
_PLAN_TOOLS = ("ExitPlanMode", "exit_plan_mode")
# For versions without `toolDenialKind`.
_REFUSAL = re.compile(
    r"(?:<tool_use_error>)?(?:Error: )?"
    r"(?:The user doesn't want to |\[Request interrupted by user|User rejected |Claude requested permissions"
    r"|Permission (?:to use|for this) (?s:.{0,2000}?) denied|This command requires approval"
    r"|PreToolUse:\S+ hook |Hook PreToolUse:|\w+ operation blocked by hook|Blocked by hook)"
)
_CREATED = re.compile(r"Task #(\w+) created")
_BY_PERSON = re.compile(
    r"(?:<tool_use_error>)?(?:Error: )?(?:The user doesn't want|Permission for this tool)"
)
_REASON = re.compile(r"(?:the user said|provided the following reason for the rejection):\s*(.*)", re.S)
_NO_REASON = "The user wants to clarify these questions"  # a button's text
_REMARK = re.compile(r"(?:<system-reminder>|\n\nNote: The user's next message|</tool_use_error>).*", re.S)


class Tools:
    """Pairs tool calls with their results, and follows the to-do list."""

    def __init__(self) -> None:
        self._waiting: dict[str, tuple[Record, object]] = {}
        self._tasks: dict[str, dict[str, str]] = {}
        self.plan_file = dialogs.PlanFile(r"claude[^/]*/plans/[^/]+\.md$")
        self.typed_ahead = TypedAhead()

    def call(self, block: Table, record: Record) -> None:
        record.id, record.tool = text_in(block, "id"), text_in(block, "name")
        action = record.action = _ACTIONS.get(record.tool, "")
        given = block.get("input")
        if action == "run":
            record.command = text_in(given, "command")
        elif action == "plan":
            record.command = plan_lines(table_in(given).get("todos"), "content")
        elif not action:
            record.command = dialogs.asked_in(given)
        elif path := text_in(given, "file_path") or text_in(given, "notebook_path"):
            record.files = (path,)
            if action == "edit":
                record.changes = changes_in(given)
        self._waiting[record.id] = (record, given if action == "plan" or record.tool in _PLAN_TOOLS else None)

    def result(self, block: Table, entry: Table, note: str) -> list[Record]:
        """Return the call that a result settles, with the plan and the person's words that belong to it.

        `note` is the text beside the result, which is where words typed on allowing the call go.
        """
        waiting = self._waiting.pop(text_in(block, "tool_use_id"), None)
        if waiting is None:
            return []
        record, given = waiting
        record.outcome = "ok"
        if block.get("is_error"):
            record.text = joined_text(block.get("content"))
            record.outcome = _bad_outcome(record.text, entry)
        elif record.action == "run":
            record.text = joined_text(block.get("content"))
            if record.text.startswith("Command running in background"):
                record.outcome = ""  # it has only started
        elif record.action == "plan" and record.tool != "TodoWrite":
            record.command = self._changed_tasks(given, joined_text(block.get("content")))
        elif record.action == "edit":
            self.plan_file.follow(record)
        records = [record]
        if record.outcome == "refused":
            records += dialogs.refusal(record, _reason(record.text))
        elif record.tool == "AskUserQuestion" and record.outcome == "ok":
            records += dialogs.answers(record, _answers(block, table_in(entry, "toolUseResult")))
        elif note and record.tool != "ToolSearch":  # which puts "Tool loaded." there
            records += dialogs.answers(record, [(f"Allow {record.tool}?", note)])
        self.typed_ahead.deliver_with(record)
        if record.tool in _PLAN_TOOLS:  # the user may have edited the plan before approving it
            text = text_in(entry, "toolUseResult", "plan") or text_in(given, "plan")
            return self.plan_file.presented(record, text) + records
        return records

    def unanswered(self) -> list[Record]:
        records = []
        for record, given in self._waiting.values():
            if record.tool in _PLAN_TOOLS:
                records += self.plan_file.presented(record, text_in(given, "plan"))
            records.append(record)
        self._waiting.clear()
        return self.plan_file.unpresented() + records

    def _changed_tasks(self, given: object, output: str) -> str:
        """Apply a task tool's call to the to-do list, and return the list.

        The task tools change one item a call, and a plan record holds the whole list.
        """
        number = created[1] if (created := _CREATED.match(output)) else text_in(given, "taskId")
        task = self._tasks.setdefault(number, {})
        task.update({key: value for key in ("subject", "status") if (value := text_in(given, key))})
        if task.get("status") == "deleted" or "subject" not in task:
            del self._tasks[number]
        return plan_lines(list(self._tasks.values()), "subject")


def _reason(output: str) -> str:
    # A hook's or a rule's refusal holds nobody's words.
    found = _REASON.search(output) if _BY_PERSON.match(output) else None
    return _REMARK.sub("", found[1]) if found and not found[1].startswith(_NO_REASON) else ""


def _answers(block: Table, told: Table) -> list[tuple[str, object]]:
    chosen = table_in(told, "answers") or dict(dialogs.quoted_answers(joined_text(block.get("content"))))
    notes = {question: text_in(told, "annotations", question, "notes") for question in chosen}
    return [
        (question, [answer, notes[question]] if notes[question] not in ("", answer) else answer)
        for question, answer in chosen.items()
    ]


def _bad_outcome(output: str, entry: Table) -> Outcome:
    return "refused" if entry.get("toolDenialKind") or _REFUSAL.match(output) else "failed"
