"""Marked blocks and single lines in plain text."""

import re

from recall.core._journal.edits.entry import Entry, Refused, Traces, newline_of

_UNENDED = "no final newline"


def has(text: str, entry: Entry) -> bool:
    return bool(_spans(text, entry))


def put(text: str, entry: Entry, traces: Traces) -> str:
    lines = entry.value if entry.kind == "line" else "\n".join([entry.keys[0], entry.value, entry.keys[1]])
    if not (spans := _spans(text, entry)):
        return append(text, lines, traces, apart=entry.kind == "block")
    for start, end in reversed(spans[1:]):
        text = cut(text, start, end, traces, apart=entry.kind == "block")
    start, end = spans[0]
    if text[start:end].replace("\r\n", "\n") == lines:
        return text
    return text[:start] + lines.replace("\n", newline_of(text)) + text[end:]


def take(text: str, entry: Entry, traces: Traces) -> str:
    for start, end in reversed(_spans(text, entry)):
        text = cut(text, start, end, traces, apart=entry.kind == "block")
    return text


def append(text: str, lines: str, traces: Traces, *, apart: bool) -> str:
    """Add lines at the end of the text. `apart` puts a blank line in front."""
    newline = newline_of(text)
    if text and not text.endswith("\n"):
        text, traces[_UNENDED] = text + newline, None
    return text + newline * (apart and bool(text)) + (lines + "\n").replace("\n", newline)


def cut(text: str, start: int, end: int, traces: Traces, *, apart: bool) -> str:
    """Undo `append`, for the whole lines from `start` to `end`."""
    newline = newline_of(text)
    before, after = text[:start], re.sub(r"\A\r?\n", "", text[end:])
    if apart and before.endswith("\n" + newline):
        before = before.removesuffix(newline)
    elif apart and not before:
        after = after.removeprefix(newline)
    return before + after if after or _UNENDED not in traces else before.removesuffix(newline)


def _spans(text: str, entry: Entry) -> list[tuple[int, int]]:
    def places(line: str) -> list[tuple[int, int]]:
        pattern = rf"^{re.escape(line)}[ \t]*(?=\r?$)"
        return [match.span() for match in re.finditer(pattern, text, re.MULTILINE)]

    if entry.kind == "line":
        return places(entry.value)
    starts, ends = map(places, entry.keys)
    marks = [mark for pair in zip(starts, ends, strict=False) for mark in pair]
    if len(starts) != len(ends) or marks != sorted(marks):
        raise Refused(f"its lines {entry.keys[0]} and {entry.keys[1]} do not pair up")
    return [(start[0], end[1]) for start, end in zip(starts, ends, strict=True)]
