"""Tell a writer's own sentences from the logs, code, quotations and documents pasted among them."""

import re
from collections.abc import Iterator

_LONGEST_PROMPT = 6000  # nobody types more: it is a document, a log or a template
_LONGEST_SENTENCE = 320
_FENCED = re.compile(r"(```|~~~|\"\"\").*?(?:\1|\Z)|<([A-Za-z][\w-]*)[^<>\n]*>.*?</\2>", re.DOTALL)
# All that follows one of these was written by someone else, or for someone else.
_DOCUMENT = re.compile(
    r"\n(?:#{1,4} \S|-{3,}$|={3,}|<[\w-]+[^<>\n]*>$|[⏺●⎿]|Traceback |diff --git|\[recall|recall: "
    r"|you are (?:an? |the )|your (?:task|job|role) is|contents of \S+|base directory for"
    r"|this session is being continued"
    # How recall's own listings begin: a digest, a session, search results, the review queue, signals.
    r"|session \S+ (?:in \w+, last active|\(\w+, )|[ \d]*you, \d\d:\d\d: |== \w"
    r"|(?:current|observed) [\w (),]+:$"
    r"|(?:ok|conflict|review): .*decision|\S+ \((?:proposal|guard|draft|flagged|question|agent-page)\): "
    r"|[\w-]+ +\d{4}-\d\d-\d\d +[a-z-]+[ ,])",
    re.IGNORECASE | re.MULTILINE,
)
_INTRODUCTION = re.compile(
    r"\b(?:says?|said|wrote|writes|reads|replied|responded|output|logs?|errors?|message|feedback|review"
    r"|comments?|response|prompt|email|text|translate\b[^:\n]{0,30}|\w\.md)(?: is| was| this)?:(?:\s|$)",
    re.IGNORECASE | re.MULTILINE,
)
_NOT_PROSE = re.compile(
    r"\s{4}|\t|\s*(?:[>$#|+@{}\[<│❯✗✓]|//|/\*|-- |\d\d:\d\d|\d{4}-\d\d|at \S+ \(|\d+\s*[|:→]"
    r"|(?i:\w*(?:error|warning|exception)|warn|info|debug|fatal|hint|usage|npm \w+)[:!\]]"
    r"|(?:[\d.]+ )?npm (?:error|warn) |(?:ERROR|WARN|WARNING|INFO|DEBUG|FAILED|E) )"
    r"|.*(?:[{};]$|\S\t|\S {3,}\S| // |:\d+:\d+)"
)
_BULLET = re.compile(r"\s*(?:[-*•]|\d{1,2}[.)])\s+")
_QUOTED = re.compile(r"\"[^\"\n]*\"|“[^”\n]*”|`[^`\n]*`|'(?<!\w')[^\n]*?'(?!\w)")
_END = re.compile(r"[.!?](?<!\be\.g\.)(?<!\bi\.e\.)(?<!\bvs\.)(\s+)")


def masked(text: str) -> str:
    """Return the text in lower case, with what is in quotes blanked so that no rule reads it.

    Its length stays the same.
    """
    plain = text.lower() if text.isascii() else "".join(letter.lower()[0] for letter in text)
    plain = plain.replace("’", "'")
    return _QUOTED.sub(lambda quoted: "`" + "_" * (len(quoted[0]) - 2) + "`", plain)


def sentences(text: str) -> Iterator[tuple[str, str]]:
    """Yield each of the writer's own sentences, as written and masked."""
    if len(text) > _LONGEST_PROMPT:
        return
    text = _FENCED.sub("\n", text.replace("\r\n", "\n").lstrip("\ufeff"))
    # A regex finds a line break far quicker than the start of a line, and most prompts have no colon.
    pasted = (_DOCUMENT.search(f"\n{text}"), _INTRODUCTION.search(text) if ":" in text else None)
    for line in text[: min((found.start() for found in pasted if found), default=None)].splitlines():
        if line and not _NOT_PROSE.match(line):
            yield from split(line[bullet.end() :] if (bullet := _BULLET.match(line)) else line)


def without_machine_text(text: str) -> str:
    """Return the start of a text without its code, logs and data. A pasted document stays."""
    lines = _FENCED.sub("\n", text[:_LONGEST_PROMPT]).splitlines()
    return "\n".join(line for line in lines if not _NOT_PROSE.match(line))


def split(line: str) -> Iterator[tuple[str, str]]:
    """Yield each sentence of one line, as written and masked."""
    line = line.replace("**", "").strip()
    mask, start = masked(line), 0
    for end, following in [*(gap.span(1) for gap in _END.finditer(mask)), (len(line), 0)]:
        if 1 < end - start <= _LONGEST_SENTENCE:
            yield line[start:end], mask[start:end]
        start = following
