"""Records for what is said inside tool calls: plans, questions and their answers, reasons for refusing."""

import re
from collections.abc import Iterable, Iterator
from copy import copy

from recall.adapters._base.events import text_in
from recall.adapters._base.records import BESIDE_CALL, Form, Kind, Record

_SUBJECTS = (
    *("pattern", "regex", "glob_pattern", "query", "queries", "search_term"),
    *("url", "requests", "prompt", "task", "objective", "question", "questions"),
)
_QUOTED_ANSWER = re.compile(r'"(.{1,2000}?)"="(.*?)"(?=, "|\. [A-Z]|\.?\s*\Z| user notes:| selected )', re.S)


def asked_in(arguments: object, *more_keys: str) -> str:
    """Return what a search, a fetch, a subagent or the user was asked, whatever the agent."""
    if not isinstance(arguments, dict):
        return ""
    found = [arguments[key] for key in (*_SUBJECTS, *more_keys) if key in arguments]
    items = (item for value in found for item in (value if isinstance(value, list) else [value]))
    lines = (
        item if isinstance(item, str) else text_in(item, "question") or text_in(item, "url") for item in items
    )
    return "\n".join(dict.fromkeys(filter(None, lines)))


def plan(call: Record, text: str) -> list[Record]:
    """Return the record of a plan that a call presents, if there is one. It goes before the call."""
    return _beside(call, "reply", "plan", text.strip())


def refusal(call: Record, words: str) -> list[Record]:
    """Return the record of what a person typed on refusing a call, if anything. It goes after the call."""
    return _beside(call, "prompt", "refusal", words.strip())


def answers(call: Record, pairs: Iterable[tuple[str, object]]) -> list[Record]:
    """Return a record for each question that got an answer: a text, or a list of choices."""
    records = []
    for place, (question, given) in enumerate(pairs):
        choices = given if isinstance(given, list) else [given]
        if words := ", ".join(choice for choice in choices if isinstance(choice, str)).strip():
            records += _beside(call, "prompt", "answer", f"> {' '.join(question.split())}\n{words}", place)
    return records


def interjections(call: Record, texts: list[str]) -> list[Record]:
    """Return a record for each prompt that was typed while a call ran, and has no id of its own."""
    return [one for place, text in enumerate(texts) for one in _beside(call, "prompt", "", text, place)]


def quoted_answers(output: str) -> list[tuple[str, str]]:
    """Return the pairs in a tool's output of the form `"question"="answer", "question"="answer".`"""
    return _QUOTED_ANSWER.findall(output[:8000])


def numbered_answers(arguments: object, given: object) -> list[tuple[str, object]]:
    """Pair a call's `questions` with answers that are listed in their order, or keyed by their number."""
    questions = arguments.get("questions") if isinstance(arguments, dict) else None
    if isinstance(given, list):
        given = {str(place): answer for place, answer in enumerate(given)}
    if not isinstance(questions, list) or not isinstance(given, dict):
        return []
    return [(text_in(one, "question"), given.get(str(place))) for place, one in enumerate(questions)]


def with_summaries(records: Iterable[Record]) -> Iterator[Record]:
    """Join compactions that follow each other, where an agent writes the mark and the summary apart."""
    held = None
    for record in records:
        if record.kind != "compaction":
            yield from (held, record) if held else (record,)
            held = None
        elif held:
            held.text = record.text or held.text
        else:
            held = record
    if held:
        yield held


def _beside(call: Record, kind: Kind, form: Form, text: str, place: int = 0) -> list[Record]:
    # The call must not have been yielded yet: the normaliser changes it in place.
    key = call.key and f"{call.key}{BESIDE_CALL}{form}{place}"
    return (
        [Record(kind, call.id, key, call.time, text, form, call.in_subagent, call.tool or "?")]
        if text
        else []
    )


class PlanFile:
    """Follows the edits to the file in which plan mode drafts, to give the plan once and as it ended up."""

    def __init__(self, path_pattern: str) -> None:
        self._pattern = re.compile(path_pattern)
        self._path = self._text = ""
        self._first_edit: Record | None = None  # since the plan was last given. It lends its key

    def follow(self, call: Record) -> None:
        """Apply a call to the plan, if it is an edit of a plan file."""
        if not call.changes or call.outcome != "ok" or not call.files or call.in_subagent:
            return
        if not self._pattern.search(path := call.files[0].replace("\\", "/")):
            return
        if path != self._path and self._path:
            self._text = ""
        self._path = path
        for change in call.changes:
            self._text = self._text.replace(change.old, change.new, 1) if change.old else change.new
        self._first_edit = self._first_edit or copy(call)

    def presented(self, call: Record, text: str = "") -> list[Record]:
        """Return the plan that a call puts to the user: the text that it holds, or else the file's."""
        self._text = text or self._text
        records = plan(self._first_edit or call, self._text)
        for record in records:
            record.time = call.time
        self._first_edit = None
        return records

    def unpresented(self) -> list[Record]:
        """Return the plan if it was drafted and no call has presented it."""
        return self.presented(self._first_edit) if self._first_edit else []

    def has_text(self) -> bool:
        return bool(self._text)
