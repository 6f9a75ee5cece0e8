"""Shorten text to a number of bytes, at the end of a line, a sentence or a word."""

import re
from collections.abc import Callable
from itertools import accumulate

from recall.core._lean.error_lines import error_lines
from recall.core._lean.text import printable
from recall.core._terminal_codes import without_codes

_GAP = " […] "
# The archive keeps a long text's two ends, and cuts them wherever the count falls.
_ARCHIVE_CUT = re.compile(r"\S{0,60}\n…\n\S{0,60}")
# Codex links each file that it names to its absolute path.
_FILE_LINK = re.compile(r"(?<![^\s(*])\[([^\[\]\n]{1,200}\.\w{1,8}(?::\d+)?`?)\]\(\[?/[^()\s]{1,300}\)")
_RULED_LINE = re.compile(r"[\s|:=*_─━-]*")
_CODE = re.compile(r"^ *```.*?^ *```$", re.DOTALL | re.MULTILINE)
# A numbered step with points under it counts too, so that a plan's last steps are not lost to its first.
_HEADING = re.compile(
    r"^(?=#{1,4} \S|(?:\d+\. )?\*\*[^\n*]{3,50}\*\*:?$|\d+\. [^\n]{3,50}:$|\d+\. .+\n- )", re.MULTILINE
)
_ABOUT_WHAT_IS_LEFT = re.compile(
    r"(?i)^[\W\d]*(?:\w+ ){0,2}(?:goal|intent|request|task|pending|remaining|next|current|progress|blocked"
    r"|constraint|decision)"
)
_UNSPACED = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3000-\u9fff\uff00-\uffef"  # Thai to Chinese
_BREAK = re.compile(rf"\s|(?<=[{_UNSPACED}])")
_SENTENCE_END = re.compile(r"\n|(?<=[^\d][.!?]) |(?<=[。！？])")
_LEAST_PART = 130


def size(text: str) -> int:
    """Return the bytes that a text takes in a handoff, where its later lines are indented."""
    return len(text.encode()) + 2 * text.count("\n")


def plain(text: str) -> str:
    """Return the text without escape codes, empty and ruled lines, and padding between words."""
    text = without_codes(text)
    if "\n…\n" in text:
        text = _ARCHIVE_CUT.sub(_GAP, text)
    lines = (line.replace("\t", "  ") for line in text.splitlines() if not _RULED_LINE.fullmatch(line))
    kept = (" " * (len(line) - len(line.lstrip())) + " ".join(line.split()) for line in lines)
    return printable("\n".join(kept)).strip()


def without_links(reply: str) -> str:
    """Return a reply with the name alone of each file that it links to."""
    return _FILE_LINK.sub(r"\1", reply)


def start(text: str, most: int) -> str:
    """Return the start of a text. It is empty if not even one word fits."""
    if size(text) <= most:
        return text
    part = _first_bytes(text, most - size(_GAP))
    ends = [end.start() for end in _SENTENCE_END.finditer(part, len(part) * 3 // 4)]
    ends = ends or [end.start() for end in _BREAK.finditer(part)]
    return part[: ends[-1]].rstrip() + _GAP.rstrip() if ends else ""


def ends(text: str, most: int) -> str:
    """Return the start and the end of a text, since people write around what they paste."""
    if size(text) <= most:
        return text
    first = start(text, most * 3 // 5) or _GAP.strip()
    part = _first_bytes(text[::-1], most - size(first) - 1)[::-1]
    cut = _SENTENCE_END.search(part, 0, len(part) // 2) or _BREAK.search(part)
    kept = f"{first} {part[cut.end() :].strip() if cut else ''}".strip()
    return kept if kept != _GAP.strip() else ""


def outline(text: str, most: int) -> str:
    """Return the start of each section of a document, without its code."""
    if size(text) <= most:
        return text
    sections = _sections(text)
    return _evenly(sections, most, _points) if len(sections) > 2 else ends("\n".join(sections), most)


def what_is_left(summary: str, most: int) -> str:
    """Return a summary's sections on the aim and on what remains, and the others if there is room."""
    if size(summary) <= most:
        return summary
    sections = _sections(summary)
    wanted = [section for section in sections if _ABOUT_WHAT_IS_LEFT.search(section.partition("\n")[0])]
    if len(wanted) < 2:
        return outline(summary, most)
    first = _evenly(wanted, most, _points)
    others, left = [section for section in sections if section not in wanted], most - size(first) - 3
    return f"{first}\n{_evenly(others, left, start)}".strip() if left >= _LEAST_PART * len(others) else first


def errors(output: str, most: int) -> str:
    """Return the lines of a command's output that say what failed, and then as much of its end as fits."""
    if size(output) <= most:
        return output
    found = start("\n".join(dict.fromkeys(error_lines(output))), most * 2 // 3)
    rest = "\n".join(line for line in output.splitlines() if line.strip() not in found)
    return f"{found}\n{ends(rest, most - size(found) - 3)}".strip()


def _sections(text: str) -> list[str]:
    sections = _HEADING.split(plain(_CODE.sub(_GAP.strip(), text)))
    return [section.strip() for section in sections if section.strip()]


def _points(section: str, most: int) -> str:
    """Return the start of each of a section's first lines, which are often a list's points."""
    return _evenly(section.split("\n"), most, start)


def _evenly(parts: list[str], most: int, shorten: Callable[[str, int], str]) -> str:
    """Return as many of the first parts as can each say something, with equal room for each."""
    least = accumulate(min(size(part), _LEAST_PART) + 3 for part in parts)
    count = sum(needed <= most - size(_GAP) for needed in least)
    if not count:
        return start("\n".join(parts), most)
    mark = _GAP.rstrip() if count < len(parts) else ""
    kept, left = parts[:count], most - size(mark) + 3
    # The shortest go first, so that what they leave of their share goes to the others.
    for done, at in enumerate(sorted(range(count), key=lambda at: size(parts[at]))):
        kept[at] = shorten(parts[at], left // (count - done) - 3)
        left -= size(kept[at]) + 3
    text = "\n".join(filter(None, kept))
    return text and text.removesuffix(mark) + mark


def _first_bytes(text: str, most: int) -> str:
    """Return the longest start of a text whose `size` is at most this."""
    # A line break is widened to the three bytes that it takes. Plain text has no NUL of its own.
    widened = text[: max(most, 0)].replace("\n", "\0\0\n").encode()
    return widened[: max(most, 0)].decode(errors="ignore").replace("\0", "")
