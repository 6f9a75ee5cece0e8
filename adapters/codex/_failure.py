"""Codex tells its hooks no exit code, so failure has to be read from the output."""

import re

from recall.core._error_lines import error_lines

# These print files, which may well speak of errors. Their own failures start with their name.
_SHOWS_FILES = re.compile(r"\s*(cat|sed|head|tail|nl|rg|grep|git(?= (?:diff|show|log|grep|blame)))\b[^;&]*$")


def reads_as_error(command: str, output: str) -> bool:
    if shows := _SHOWS_FILES.match(command):
        return output.startswith((f"{shows[1]}: ", "fatal: "))
    return bool(error_lines(output))
