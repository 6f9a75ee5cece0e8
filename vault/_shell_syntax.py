"""Cut a shell script into its simple commands. It never fails: what it cannot parse is taken as words."""

from __future__ import annotations

import re

_MOST_STEPS = 100_000
_MOST_NESTING = 40

_BLANK = re.compile(r"(?:[^\S\n]|\\\r?\n)*")
_PLAIN = re.compile(r"""[^\s;&|()<>'"\\$`]+""")
_IN_QUOTES = re.compile(r'[^"\\$`]+')
_IN_HEREDOC = re.compile(r"[^\\$`]+")
_REDIRECT = re.compile(r"\d{0,3}(<<<|<<-|<<|&>>|&>|>>|>&|<&|>\||<>|[<>](?!\())")
_ANSI_QUOTED = re.compile(r"\$'((?:[^'\\]|\\.)*+)'?", re.DOTALL)
_BACKTICKS = re.compile(r"`((?:[^`\\]|\\.)*+)`?", re.DOTALL)
_DATA = re.compile(r"\([^$`()]*\)")
_ARITHMETIC = re.compile(r"\$?\(\([^$`\n]{0,200}?\)\)")


class Command:
    def __init__(self, piped_from: Command | None = None) -> None:
        self.words: list[str] = []
        self.files: list[str] = []  # redirected to or from
        self.stdin = ""  # a here-document or here-string
        self.piped_from = piped_from

    def holds_data(self) -> bool:
        """Whether a parenthesis here opens an array or a regex, not a subshell."""
        return bool(self.words) and self.words[-1].endswith(("=", "=~"))


def parse(script: str) -> list[Command]:
    """Every simple command, also those inside `$(...)`, backticks and subshells."""
    reader = _Reader(script, [], 0)
    reader.sequence(closed=False)
    return [command for command in reader.commands if command.words or command.files]


class _Reader:
    def __init__(self, text: str, commands: list[Command], depth: int) -> None:
        self.text = text
        self.commands = commands
        self.depth = depth
        self.at = 0
        self.steps = 0
        self.heredocs: list[tuple[Command, str, bool]] = []

    def peek(self, size: int = 1) -> str:
        self.steps += 1
        return self.text[self.at : self.at + size] if self.steps < _MOST_STEPS else ""

    def take(self, pattern: re.Pattern[str]) -> re.Match[str] | None:
        if match := pattern.match(self.text, self.at):
            self.at = match.end()
        return match

    def skip_to(self, mark: str) -> str:
        start, found = self.at, self.text.find(mark, self.at)
        self.at = len(self.text) if found < 0 else found
        return self.text[start : self.at]

    def begin(self, piped_from: Command | None = None) -> Command:
        self.commands.append(Command(piped_from))
        return self.commands[-1]

    def sequence(self, *, closed: bool) -> None:
        """Read commands to the end of the text or, when `closed`, to the matching parenthesis."""
        command, open_parentheses = self.begin(), 0
        while self.take(_BLANK) and (character := self.peek()):
            if character == "#":
                self.skip_to("\n")
            elif redirect := self.take(_REDIRECT):
                self.redirect(command, redirect[1])
            elif character == "(" and self.take(_DATA if command.holds_data() else _ARITHMETIC):
                continue
            elif character in "\n;&|()":
                self.at += 1
                open_parentheses += (character == "(") - (character == ")")
                if closed and open_parentheses < 0:
                    return
                if character == "\n":
                    self.read_heredocs()
                command = self.begin(command if character == "|" else None)
            else:
                command.words.append(self.word())

    def redirect(self, command: Command, operator: str) -> None:
        self.take(_BLANK)
        start = self.at
        target = self.word()
        if operator == "<<<":
            command.stdin = target
        elif operator.startswith("<<"):
            self.heredocs.append((command, target, self.text[start : self.at] == target))
        elif target and not operator.endswith("&"):
            command.files.append(target)

    def read_heredocs(self) -> None:
        waiting, self.heredocs = self.heredocs, []
        for command, delimiter, expands in waiting:
            end = re.compile(rf"^\t*{re.escape(delimiter)}(?=\r?$|\))", re.MULTILINE).search(
                self.text, self.at
            )
            command.stdin = self.text[self.at : end.start() if end else None]
            self.at = end.end() if end else len(self.text)
            if expands and self.depth < _MOST_NESTING and ("$(" in command.stdin or "`" in command.stdin):
                _Reader(command.stdin, self.commands, self.depth + 1).expanded(_IN_HEREDOC, "")

    def word(self) -> str:
        parts = []
        while character := self.peek():
            if plain := self.take(_PLAIN):
                parts.append(plain[0])
            elif character == "'":
                self.at += 1
                parts.append(self.skip_to("'"))
                self.at += 1
            elif character == '"':
                self.at += 1
                parts.append(self.expanded(_IN_QUOTES, '"'))
            elif character == "\\":
                parts.append(self.peek(2)[1:].strip("\n"))
                self.at += 2
            elif quoted := self.take(_ANSI_QUOTED):
                parts.append(quoted[1].replace("\\n", "\n").replace("\\'", "'"))
            elif character in "$`" or self.peek(2) in ("<(", ">("):
                parts.append(self.substitution())
            else:
                break
        return "".join(parts)

    def expanded(self, literal: re.Pattern[str], closer: str) -> str:
        """Text in which only substitutions and backslashes are special."""
        parts = []
        while (character := self.peek()) and character != closer:
            if plain := self.take(literal):
                parts.append(plain[0])
            elif character == "\\":
                escaped = self.peek(2)[1:]
                parts.append(escaped.strip("\n") if escaped in '$`"\\\n' else "\\" + escaped)
                self.at += 2
            else:
                parts.append(self.substitution())
        self.at += 1
        return "".join(parts)

    def substitution(self) -> str:
        start = self.at
        if self.depth >= _MOST_NESTING:
            self.at += 1
        elif inner := self.take(_BACKTICKS):
            _Reader(inner[1].replace("\\`", "`"), self.commands, self.depth + 1).sequence(closed=False)
        elif self.take(_ARITHMETIC):
            pass
        elif self.peek(2)[1:] == "(":
            self.at += 2
            self.depth += 1
            self.sequence(closed=True)
            self.depth -= 1
        else:
            self.at += 1
        return self.text[start : self.at]
