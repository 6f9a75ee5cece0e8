"""Cut a document into redacted pieces that keep their line numbers."""

import difflib
import re
from collections.abc import Iterator
from typing import NamedTuple

from recall.core._lean.redaction import redact
from recall.core._lean.text import one_line

_ENOUGH = 1000  # characters, after which a piece ends with its paragraph
_MOST = 2400
_TOP_HEADINGS = 8
_HEADING = re.compile(r" {0,3}(#{1,6})[ \t]+(\S.*)")
_UNDERLINE = re.compile(r"(={3,}|-{3,})\s*")
_FENCE = re.compile(r"\s*(`{3,}(?!.*`)|~{3,})")


class Piece(NamedTuple):
    first: int  # lines count from 1, and both ends belong
    last: int
    heading: str
    text: str


def split(text: str) -> tuple[list[Piece], list[str]]:
    """The pieces, and the headings of the two highest levels."""
    lines = _redacted_lines(text)
    headings = dict(_headings(lines))
    pieces, heading = [], ""
    for start, end in _spans(lines, set(headings)):
        heading = headings[start][1] if start in headings else heading
        if filled := [at for at in range(start, end) if lines[at].strip()]:
            body = "\n".join(lines[filled[0] : filled[-1] + 1])
            pieces.append(Piece(filled[0] + 1, filled[-1] + 1, heading, body))
    levels = sorted({level for level, _ in headings.values()})[:2]
    return pieces, [title for level, title in headings.values() if level in levels][:_TOP_HEADINGS]


def _redacted_lines(text: str) -> list[str]:
    """Redacted whole, since half a private key cannot be recognised, and then put back on its lines."""
    lines, hidden = text.split("\n"), redact(text).split("\n")
    if len(lines) == len(hidden):
        return hidden
    aligned = [""] * len(lines)
    for tag, start, end, low, high in difflib.SequenceMatcher(None, lines, hidden).get_opcodes():
        if tag == "equal":
            aligned[start:end] = hidden[low:high]
        else:
            aligned[min(start, len(lines) - 1)] = " ".join(hidden[low:high])
    return aligned


def _headings(lines: list[str]) -> Iterator[tuple[int, tuple[int, str]]]:
    fence = ""
    start = lines.index("---", 1) + 1 if lines[0] == "---" and "---" in lines[1:] else 0
    for at, line in enumerate(lines[start:], start):
        if fence:
            fence = "" if line.strip().startswith(fence) and not line.strip().strip(fence[0]) else fence
        elif opening := _FENCE.match(line[:200]):
            fence = opening[1]
        elif marked := _HEADING.match(line):
            title = marked[2].rstrip()
            bare = title.rstrip("#")
            yield at, (len(marked[1]), one_line(bare if bare.endswith(" ") else title, 100))
        elif line[:1].isalnum() and at + 1 < len(lines) and _UNDERLINE.fullmatch(lines[at + 1]):
            yield at, (1 if lines[at + 1][0] == "=" else 2, one_line(line, 100))


def _spans(lines: list[str], headings: set[int]) -> Iterator[tuple[int, int]]:
    start = size = 0
    for at, line in enumerate(lines):
        if at in headings or size + len(line) > _MOST or (size >= _ENOUGH and not line.strip()):
            yield start, at
            start, size = at, 0
        size += len(line) + 1
    yield start, len(lines)
