"""Recognise an error when it comes again. The hook uses this too."""

import re

from recall.core._error_lines import error_lines
from recall.core._words import pieces
from recall.vault._rarity import rarity, terms_of

_MOST = 3
_LEAST_WORDS = 3
_LEAST_RARITY = 4.5
_COLOURS = re.compile(r"\x1b\[[0-9;]*[A-Za-z]")
# These follow errors of every kind, and so tell none from another.
_BOILERPLATE = re.compile(
    r"most recent call|complete log|could not compile|aborting due|\*\*\*|ELIFECYCLE|failed to push some"
    r"|^npm (?:error|ERR!) (?:workspace|location|path|command|code \d|Lifecycle|in workspace|at location)"
    r"|exit(?:ed)?(?: with)? (?:code|status)|\d+ (?:failed|failing|errors?)\b|build failed|command failed",
    re.IGNORECASE,
)
# Folders, addresses, ids, line numbers and durations differ each time. A short number may be a status code.
_INCIDENTAL = re.compile(
    r"[\w.~@-]{0,80}/|0x\w+|\b[0-9a-f-]{7,}\b(?<=\d)|(?::|line |\()\d+(?:,\d+)?|\d+\.\d+\w*|\d{4,}"
)


def signature(line: str) -> str:
    return " ".join(pieces(_INCIDENTAL.sub(" ", line[:400]))).lower().removeprefix("e ")


def distinctive(output: str) -> dict[str, str]:
    """The last few lines that would identify this failure, by signature, the last first."""
    found: dict[str, str] = {}
    plain = _COLOURS.sub("", output)
    for line in reversed(error_lines(plain) or plain.strip().splitlines()[-4:]):
        key = signature(line)
        words = {word for word in key.split() if not word.isdigit()}
        is_telling = (
            len(words) >= _LEAST_WORDS and sum(rarity(terms_of(w)[0]) for w in words) >= _LEAST_RARITY
        )
        if is_telling and not _BOILERPLATE.search(line):
            found.setdefault(key, line.strip()[:400])
        if len(found) == _MOST:
            break
    return found
