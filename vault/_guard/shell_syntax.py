"""Cut a shell script into its simple commands. It never fails: what it cannot parse is taken as words.

It runs before every tool call, so it does without `re`, which takes longer to import than this to run.
"""

from __future__ import annotations

_MOST_STEPS = 100_000
_MOST_NESTING = 40
_MOST_ARITHMETIC = 200
_MOST_DESCRIPTOR_DIGITS = 3

_SPECIAL_IN_WORD = ";&|()<>'\"\\$`"
_SPECIAL_IN_TEXT = "\\$`"
# Each comes before those that it starts with.
_REDIRECTS = ("<<<", "<<-", "<<", "&>>", "&>", ">>", ">&", "<&", ">|", "<>", "<", ">")


class Command:
    def __init__(self, piped_from: Command | None = None) -> None:
        self.words: list[str] = []
        self.files: list[str] = []  # redirected to or from
        self.stdin = ""  # a here-document or here-string
        self.piped_from = piped_from

    def holds_data(self) -> bool:
        """Return whether a parenthesis here opens an array or a regex, not a subshell."""
        return bool(self.words) and self.words[-1].endswith(("=", "=~"))


def parse(script: str) -> list[Command]:
    """Return every simple command, also those inside `$(...)`, backticks and subshells."""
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

    def take_until(self, stops: str, *, or_space: bool = False) -> str:
        """Read up to the next of these characters, or to the end."""
        text, start = self.text, self.at
        end, size = start, len(text)
        while end < size and text[end] not in stops and not (or_space and text[end].isspace()):
            end += 1
        self.at = end
        return text[start:end]

    def take_quoted(self, opener: str) -> str | None:
        """Read `$'...'` or backticks, and return the inside with its backslashes. None if it is not next."""
        if not self.text.startswith(opener, self.at):
            return None
        start = self.at = self.at + len(opener)
        closer = opener[-1]
        self.take_until(closer + "\\")
        while self.text.startswith("\\", self.at) and self.at + 1 < len(self.text):
            self.at += 2
            self.take_until(closer + "\\")
        inside = self.text[start : self.at]
        if self.text.startswith(closer, self.at):
            self.at += 1
        return inside

    def take_redirect(self) -> str:
        """Read an operator such as `2>>`, and return it without its number. Empty if none is next."""
        at = self.at
        while at < self.at + _MOST_DESCRIPTOR_DIGITS and self.text[at : at + 1].isdecimal():
            at += 1
        if not self.text.startswith(_REDIRECTS, at) or self.text.startswith(("<(", ">("), at):
            return ""
        operator = next(operator for operator in _REDIRECTS if self.text.startswith(operator, at))
        self.at = at + len(operator)
        return operator

    def skip_blanks(self) -> None:
        """Move past spaces and escaped line ends."""
        while True:
            character = self.text[self.at : self.at + 1]
            if character.isspace() and character != "\n":
                self.at += 1
            elif self.text.startswith(("\\\n", "\\\r\n"), self.at):
                self.at = self.text.index("\n", self.at) + 1
            else:
                return

    def skip_data(self) -> bool:
        """Move past the parentheses of an array or a regex, unless they could hold a command."""
        start = self.at
        self.at += 1
        self.take_until("$`()")
        is_closed = self.text.startswith(")", self.at)
        self.at = self.at + 1 if is_closed else start
        return is_closed

    def skip_arithmetic(self) -> bool:
        """Move past `((...))` or `$((...))`, unless it could hold a command."""
        if not self.text.startswith(("((", "$(("), self.at):
            return False
        start = self.text.index("((", self.at) + 2
        end = self.text.find("))", start, start + _MOST_ARITHMETIC + 2)
        if end < 0 or any(mark in self.text[start:end] for mark in "$`\n"):
            return False
        self.at = end + 2
        return True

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
        self.skip_blanks()
        while character := self.peek():
            if character == "#":
                self.skip_to("\n")
            elif operator := self.take_redirect():
                self.redirect(command, operator)
            elif character == "(" and (self.skip_data() if command.holds_data() else self.skip_arithmetic()):
                pass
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
            self.skip_blanks()

    def redirect(self, command: Command, operator: str) -> None:
        self.skip_blanks()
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
            command.stdin = self.take_heredoc(delimiter)
            if expands and self.depth < _MOST_NESTING and ("$(" in command.stdin or "`" in command.stdin):
                _Reader(command.stdin, self.commands, self.depth + 1).expanded("")

    def take_heredoc(self, delimiter: str) -> str:
        """Read past the line that holds only the delimiter, and return what comes before that line."""
        text, start = self.text, self.at
        endings = tuple(delimiter + ending for ending in ("\n", "\r\n", ")"))
        own_tabs = len(delimiter) - len(delimiter.lstrip("\t"))
        line = text.find("\n", start - 1) + 1
        while line:
            self.at = line
            while text.startswith("\t", self.at):
                self.at += 1
            # A quoted delimiter may itself start with tabs.
            self.at = max(line, self.at - own_tabs)
            rest = text[self.at : self.at + len(delimiter) + 2]
            if rest.startswith(endings) or rest in (delimiter, delimiter + "\r"):
                self.at += len(delimiter)
                return text[start:line]
            line = text.find("\n", line) + 1
        self.at = len(text)
        return text[start:]

    def word(self) -> str:
        parts = []
        while character := self.peek():
            if plain := self.take_until(_SPECIAL_IN_WORD, or_space=True):
                parts.append(plain)
            elif character == "'":
                self.at += 1
                parts.append(self.skip_to("'"))
                self.at += 1
            elif character == '"':
                self.at += 1
                parts.append(self.expanded('"'))
            elif character == "\\":
                parts.append(self.peek(2)[1:].strip("\n"))
                self.at += 2
            elif (quoted := self.take_quoted("$'")) is not None:
                parts.append(quoted.replace("\\n", "\n").replace("\\'", "'"))
            elif character in "$`" or self.peek(2) in ("<(", ">("):
                parts.append(self.substitution())
            else:
                break
        return "".join(parts)

    def expanded(self, closer: str) -> str:
        """Read and return text in which only substitutions and backslashes are special."""
        parts = []
        while (character := self.peek()) and character != closer:
            if plain := self.take_until(_SPECIAL_IN_TEXT + closer):
                parts.append(plain)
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
        elif (inner := self.take_quoted("`")) is not None:
            _Reader(inner.replace("\\`", "`"), self.commands, self.depth + 1).sequence(closed=False)
        elif self.skip_arithmetic():
            pass
        elif self.peek(2)[1:] == "(":
            self.at += 2
            self.depth += 1
            self.sequence(closed=True)
            self.depth -= 1
        else:
            self.at += 1
        return self.text[start : self.at]
