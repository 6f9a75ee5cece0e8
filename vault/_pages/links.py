"""The links in Markdown that lead to other files of the vault."""

import os
import posixpath
import re
from collections.abc import Iterator
from urllib.parse import unquote

_FENCE = re.compile(r"\s*(`{3,}(?!.*`)|~{3,})")
_CODE = re.compile(r"(?<![`\\])(`++)[^`]+\1")
# An entry's link counts even when a stray backtick in its title pairs with one after it.
_ENTRY_LABEL = re.compile(r"^[*+-] +\[(?:\\.|[^\]\\])*\]")
_LINK = re.compile(r"(?<!\\)\]\(\s*(?:<([^<>]*)>|((?:[^\s()]|\([^\s()]*\))++))(?:\s+\"[^\"]*\")?\s*\)")
_LABELLED = re.compile(r"\[((?:\\.|[^\[\]\\])*)\]\([^\s()]*\)")
_DEFINITION = re.compile(r" {0,3}\[(?!\^)[^\]]+\]:\s+(\S+)\s*$")
_ELSEWHERE = re.compile(r"[a-zA-Z][a-zA-Z0-9+.-]*:|//")


def prose(text: str) -> Iterator[tuple[int, str]]:
    """The lines outside fenced code, numbered from 1."""
    fence = ""
    for number, line in enumerate(text.split("\n"), 1):
        mark = _FENCE.match(line)
        if fence:
            fence = "" if mark and mark[1].startswith(fence) else fence
        elif mark:
            fence = mark[1]
        else:
            yield number, line


def targets(line: str, source: str) -> list[str]:
    """Where the line's links lead, from the vault's root. `source` is the file that holds the line."""
    if "]" not in line:
        return []
    line = _ENTRY_LABEL.sub("* []", line)
    written = [match[1] or match[2] or "" for match in _LINK.finditer(_CODE.sub("", line))]
    if definition := _DEFINITION.match(line):
        written.append(definition[1])
    paths = (unquote(re.split("[#?]", link)[0]) for link in written if not _ELSEWHERE.match(link))
    folder = posixpath.dirname(source)
    return [posixpath.normpath(posixpath.join(folder, path).lstrip("/")) for path in paths if path]


def all_targets(text: str, source: str) -> list[str]:
    return list(dict.fromkeys(target for _, line in prose(text) for target in targets(line, source)))


def as_text(line: str) -> str:
    """With each link reduced to its label."""
    return _LABELLED.sub(lambda link: re.sub(r"\\(.)", r"\1", link[1]), line)


def exists(vault: str, target: str) -> bool:
    return os.path.exists(os.path.join(vault, target))
