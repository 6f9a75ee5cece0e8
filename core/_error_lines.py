"""Find the lines of a command's output that report an error."""

import re

_LAST = 6000
# Far quicker than the pattern below, which most lines then never meet.
_HINT = re.compile(
    r"err|fa[it]|exce|pani|rejec|trace|found|such|denied|refused"
    r"|fault|in use|space|interp|exit|^e |\be[a-z]{4}"
)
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


def error_lines(output: str) -> list[str]:
    lines = (line[:400] for line in output[-_LAST:].splitlines())
    return [
        line for line in lines if _HINT.search(line.lower()) and _ERROR.search(_NONE_FAILED.sub("", line))
    ]
