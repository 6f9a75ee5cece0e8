"""The programs that a shell command runs. Near enough for counting, and far quicker than parsing it."""

import re
from collections.abc import Iterator

_QUOTED = re.compile(r"\"[^\"]*\"|'[^']*'")
_JOINT = re.compile(r"[;&|\n()]+")
_WRAPPERS = frozenset(("sudo", "env", "time", "nohup", "exec", "timeout", "do", "then"))


def calls(command: str) -> Iterator[list[str]]:
    """Yield the words of each program that a command runs.

    Here-documents are left out, and whatever has a space inside quotes is blanked.
    """
    plain = _QUOTED.sub(_unquoted, command.partition("<<")[0]).replace("2>&1", "")
    for step in _JOINT.split(plain):
        words = step.split()
        while words and (words[0] in _WRAPPERS or "=" in words[0] or words[0][0] in "-0123456789"):
            del words[0]
        if words[1:2] == ["-m"] and words[2:] and "python" in words[0]:
            del words[:2]
        if words:
            yield [words[0].rpartition("/")[2] or words[0], *words[1:]]


def _unquoted(match: re.Match[str]) -> str:
    inside = match[0][1:-1]
    return "''" if " " in inside or _JOINT.search(inside) else inside
