"""Shorten a session to fit a prompt.

What corrects an earlier claim is the last thing to go.
"""

from collections.abc import Iterable
from typing import NamedTuple

from recall.adapters._base.records import Record
from recall.core._lean.redaction import redact
from recall.core._lean.text import ends_of, one_line

# The lower, the longer a line is kept.
_CORRECTION, _PROMPT, _CONCLUSION, _FAILURE, _REMARK, _ROUTINE = range(6)
_GAP = "[…]"


class _Line(NamedTuple):
    priority: int
    text: str


def condense(records: Iterable[Record], most: int, corrections: set[str]) -> str:
    """Return a session in at most `most` characters, with one line for each record that is kept.

    `corrections` are the keys of records that correct something.
    """
    lines: list[_Line] = []
    last_reply = -1
    for record in records:
        if record.in_subagent or not (line := _line(record, most)):
            continue
        if record.kind == "reply" and last_reply >= 0:  # only a turn's last reply is its conclusion
            lines[last_reply] = lines[last_reply]._replace(priority=lines[last_reply].priority and _REMARK)
        last_reply = {"reply": len(lines), "prompt": -1}.get(record.kind, last_reply)
        lines.append(line._replace(priority=_CORRECTION) if record.key in corrections else line)
    kept = _fitting(lines, most)
    shown = [line.text if at in kept else _GAP for at, line in enumerate(lines) if {at, at + 1} & kept]
    if len(lines) - 1 not in kept:
        shown.append(_GAP)
    return redact("\n".join(shown))


def _fitting(lines: list[_Line], room: int) -> set[int]:
    """Return the positions of the most valuable lines that fit in `room` characters.

    Among lines of equal worth the later wins, since it knows more. The first says what it was all for.
    """
    kept = set()
    for at in sorted(range(len(lines)), key=lambda at: (at > 0, lines[at].priority, -at)):
        if (size := len(lines[at].text) + len(_GAP) + 2) <= room:
            kept.add(at)
            room -= size
    return kept


def _line(record: Record, most: int) -> _Line | None:
    def clipped(text: str, size: int) -> str:
        return one_line(ends_of(text, min(size, most // 4)))

    if record.kind == "prompt":
        return _Line(_PROMPT, f"PERSON: {clipped(record.text, 2000)}")
    if record.kind == "reply":
        return _Line(_CONCLUSION, f"AGENT: {clipped(record.text, 2000)}")
    if record.kind == "interrupt":
        return _Line(_FAILURE, "PERSON interrupts.")
    target = clipped(record.command or " ".join(record.files), 240)
    if record.outcome == "refused":
        return _Line(_FAILURE, f"PERSON refuses: {record.tool} {target}")
    if record.outcome == "failed":
        return _Line(_FAILURE, f"TOOL fails: {target} => {clipped(record.text, 600)}")
    if record.action == "run":
        return _Line(_ROUTINE, f"TOOL runs: {target} => {clipped(record.text, 160)}")
    return _Line(_ROUTINE, f"TOOL edits: {target}") if record.action == "edit" else None
