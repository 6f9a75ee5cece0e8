"""Split aider's Markdown log by who wrote each part.

Nothing in it is escaped, so a reply can hold `#### ` headings and `> ` quotes of its own. What tells
them apart is spacing: aider ends its own and the user's lines in two spaces, and pads each reply with
an empty line on both sides.
"""

import re
from collections.abc import Iterator
from typing import Literal

from recall.adapters._base.reading import MOST_BYTES, Tally

Author = Literal["launch", "user", "aider", "model"]
LAUNCH = re.compile(r"# aider chat started at (\d{4}-\d\d-\d\d \d\d:\d\d:\d\d)\s*$")


def blocks(path: str, tally: Tally) -> Iterator[tuple[Author, str]]:
    """Yield each launch line, input, message of aider's and reply, without its markup."""
    author: Author | None = None
    lines: list[str] = []
    size = gap = 0
    for line in _lines(path, tally):
        if not line:
            gap += 1
            continue
        if starter := _starter(line, author, lines[-1] if lines else "", gap):
            if author:
                yield author, _text(author, lines)
            author, lines, size, gap = starter, [], 0, 0
        size += len(line) + 64  # what a string costs, so that many short lines are bounded too
        if size > MOST_BYTES and lines:
            lines.pop()
        lines.append("\n" * gap + line)
        gap = 0
    if author:
        yield author, _text(author, lines)


def _lines(path: str, tally: Tally) -> Iterator[str]:
    """Yield the file's complete lines, skipping any that is too long.

    A half-written last line is left for the next run.
    """
    with open(path, encoding="utf-8-sig", errors="replace", newline="\n") as file:
        is_overlong = False
        while line := file.readline(MOST_BYTES):
            is_ended = line.endswith("\n")
            if is_ended and is_overlong:
                tally.skipped += 1
            elif is_ended:
                yield line.rstrip("\r\n")
            is_overlong = not is_ended


def _starter(line: str, author: Author | None, previous: str, gap: int) -> Author | None:
    """Return whose block the line starts after `gap` empty lines, or None if it starts none."""
    is_marked = line.endswith("  ")
    if LAUNCH.match(line):
        return "launch"
    if line.startswith("#### ") and is_marked:
        if author == "model":  # a reply's padding and an input's own make two empty lines
            return "user" if gap > 1 else None
        return "user" if gap or author != "user" else None
    if author == "model":
        is_aiders = line.startswith("> Tokens: ") or (line.startswith("> ") and is_marked)
        return "aider" if gap and is_aiders else None
    if author == "aider" and not previous.endswith("  "):
        return None  # of a message of several lines, only the first is quoted and only the last marked
    if line.startswith("> ") and (is_marked or not gap or author in (None, "launch")):
        return "aider"
    return None if author == "aider" and not gap else "model"


def _text(author: Author, lines: list[str]) -> str:
    if author == "user":
        lines = [line.removeprefix("#### ").removesuffix("  ") for line in lines]
    text = "\n".join(lines)
    return (text.removeprefix("> ") if author == "aider" else text).strip()
