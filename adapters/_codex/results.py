"""Tell how a call ended, from the output that Codex gave the model."""

import re
from typing import NamedTuple

from recall.adapters._base.events import joined_text, text_in
from recall.adapters._base.reading import parsed, table_in
from recall.adapters._base.records import Outcome

_HEADER = re.compile(
    r"(?:Command: (?s:.*?)\n(?=Chunk ID|Wall time))?"  # some versions repeat the whole command
    r"((?:(?:Chunk ID|Wall time|Exit code|Process|Original token|Total output|Script)\b.*\n){1,8})Output:\n?"
)
_EXIT = re.compile(r"(?:Exit code:|exited with code) (-?\d{1,10})")
_RUNNING = re.compile(r"running with session ID (\d+)")
_REFUSED = re.compile(
    r"(?:Script error:\s*)?(?:(?:Command|Tool call) blocked by \w+ hook|(?:exec command|patch) rejected"
    r"|(?:\w+ failed[^\n]{0,2000}?)(?:Rejected\(|rejected by user)|rejected by user|user rejected"
    r"|(?:Wall time.*\n)?aborted(?: by user|$))"
)
_FAILED = re.compile(
    r"Script error:|(?:\w+ ){1,2}failed\b|failed (?:to|in) |execution error|unsupported call"
)


class Result(NamedTuple):
    text: str
    code: int | None = None
    process: str = ""  # set while the command is still running


def result_of(output: object) -> Result:
    text = joined_text(output.get("content") if isinstance(output, dict) else output)
    if text.startswith('{"output"') and "metadata" in (wrapped := table_in(parsed(text))):
        return Result(text_in(wrapped, "output"), exit_code(wrapped["metadata"]))
    if header := _HEADER.match(text):
        code, running = _EXIT.search(header[1]), _RUNNING.search(header[1])
        body = text[header.end() :].lstrip("\n")
        return Result(body, int(code[1]) if code else None, running[1] if running else "")
    return Result(text)


def exit_code(table: object) -> int | None:
    code = table_in(table).get("exit_code")
    return code if isinstance(code, int) else None


def outcome_of(result: Result) -> Outcome:
    if result.code == 0:
        return "ok"
    if _REFUSED.match(result.text):
        return "refused"
    return "failed" if result.code is not None or _FAILED.match(result.text) else "ok"
