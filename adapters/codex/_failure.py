"""Codex tells its hooks no exit code, so failure has to be read from the output."""

import re

_LAST = 6000
_ERROR = re.compile(
    r"^(?:Traceback \(most recent|panic: |E {2,}\S|npm (?:ERR!|error)"
    r"|thread .{0,80} panicked| ?! \[(?:remote )?rejected)"
    r"|^(?:\S{1,200} ){0,3}?\W{0,3}(?i:error|fatal|failed|failure|fail)\b(?! ?[=(.,;]|s)"
    r"|^\W{0,8}(?:Uncaught |Caused by: )?[\w.$]{0,120}(?:Error|Exception)(?: \[\w+\])?(?::|$)"
    r"|\b(?:ERR_[A-Z_]{3,}|E(?:NOENT|ACCES|PERM|ADDRINUSE|CONNREFUSED|CONNRESET|NOSPC|MFILE|RESOLVE))\b"
    r"|(?i:command not found|no such file or directory|permission denied|connection refused"
    r"|segmentation fault"
    r"|address already in use|no space left on device|bad interpreter|exit(?:ed with)? (?:code|status) [1-9]"
    r"|\b[1-9]\d{0,5} (?:failed|failing|errors?)\b)",
    re.MULTILINE,
)
_NONE_FAILED = re.compile(r"(?i)\b(?:0|no) (?:failed|failures?|errors?)\b|\b(?:fail\w*|errors?):? +0\b")
# These print files, which may well speak of errors. Their own failures start with their name.
_SHOWS_FILES = re.compile(r"\s*(cat|sed|head|tail|nl|rg|grep|git(?= (?:diff|show|log|grep|blame)))\b[^;&]*$")


def reads_as_error(command: str, output: str) -> bool:
    if shows := _SHOWS_FILES.match(command):
        return output.startswith((f"{shows[1]}: ", "fatal: "))
    return bool(_ERROR.search(_NONE_FAILED.sub("", output[-_LAST:])))
