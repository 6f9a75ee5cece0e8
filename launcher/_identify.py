"""From what the user typed after `wrap` to an agent and the command that starts it."""

import os
import re
import shlex
import shutil
from typing import NamedTuple

from recall.adapters import _registry
from recall.adapters._agent import Agent
from recall.core._errors import InvalidInput, NotFound
from recall.core._memo import remembered
from recall.core._paths import Home
from recall.core._posix import probe

_MARK = "recall-definition:"
_ASSIGNMENT = re.compile(r"([A-Za-z_]\w*)=(.*)", re.DOTALL)
# Aliases and functions exist only inside an interactive shell. Each script prints the one named $0.
_SCRIPTS = {
    "bash": 'printf "%s" MARK"${BASH_ALIASES[$0]-}"; alias "$0" >/dev/null 2>&1 || declare -f "$0"',
    "zsh": 'printf "%s" MARK"${aliases[$0]-}"; [ -n "${aliases[$0]-}" ] || functions "$0"',
    "fish": "printf MARK; functions --no-details $argv[1]",
}


class Target(NamedTuple):
    agent: Agent
    program: list[str]
    arguments: list[str]  # those that an alias adds
    environment: dict[str, str]


def identify(name: str, outright: str | None, home: Home) -> Target:
    if outright is not None and outright.lower() not in _registry.NAMES:
        raise InvalidInput(f"--as takes one of {', '.join(_registry.NAMES)}, not {outright!r}.")
    known = (outright or "").lower() or _by_tokens(os.path.basename(name))
    environment = dict(os.environ)
    arguments: list[str] = []
    if path := shutil.which(name):
        program = [os.path.abspath(path)]
    elif definition := _definition(name):
        program, arguments = _expand(name, definition, environment)
        # What an alias runs says more than what it is called.
        known = (outright or "").lower() or _by_tokens(os.path.basename(program[0])) or known
    elif known:
        agent = _registry.agent(known)
        raise NotFound(f"{name} was not found. Install {agent.title} with: {agent.install_command}")
    else:
        raise NotFound(
            f"{name} is neither a program nor an alias. recall wraps {', '.join(_registry.NAMES)}."
        )
    known = known or remembered(
        home, f"agent {program}", program[:1], lambda: _by_output(program, environment)
    )
    if not known:
        raise InvalidInput(
            f"Cannot tell which agent {name} is. Say so: recall wrap --as AGENT {shlex.quote(name)}"
        )
    return Target(_registry.agent(known), program, arguments, environment)


def _by_tokens(name: str) -> str:
    found = set(re.findall(r"[a-z]+", name.lower())).intersection(_registry.NAMES)
    return found.pop() if len(found) == 1 else ""


def _by_output(program: list[str], environment: dict[str, str]) -> str:
    """Some agents print only a number for --version, so their help is the second witness."""
    for flag in ("--version", "--help"):
        output = probe.ask([*program, flag], environment).output
        for agent in _registry.agents():
            if re.search(agent.signature, output, re.MULTILINE):
                return agent.name
        if flag == "--version" and (named := _by_tokens(output.partition("\n")[0])):
            return named
    return ""


def _definition(name: str) -> str:
    shell = os.environ.get("SHELL", "")
    script = _SCRIPTS.get(os.path.basename(shell))
    if not script or not re.fullmatch(r"\w[\w.+-]*", name):
        return ""
    answer = probe.ask([shell, "-ic", script.replace("MARK", _MARK) + f"; printf {_MARK}", name])
    definition = ([*answer.output.split(_MARK), ""])[1].strip()
    # `alias claude='recall wrap claude'` with no claude installed would go round for ever.
    return "" if re.search(r"\brecall\W+wrap\b", definition) else definition


def _expand(name: str, definition: str, environment: dict[str, str]) -> tuple[list[str], list[str]]:
    """A plain alias is run directly, so that adapters see its variables. Anything else goes to the shell."""
    try:
        words = [] if re.search(r"[;&|<>()`\n\\]|'[^']*\$", definition) else shlex.split(definition)
    except ValueError:
        words = []
    assigned = {}
    while words and ((match := _ASSIGNMENT.match(words[0])) or words[0] in ("env", "command")):
        if match:
            assigned[match[1]] = _expanded(match[2])
        words.pop(0)
    words = [_expanded(word) for word in words]
    if words and (path := shutil.which(words[0])) and _by_tokens(os.path.basename(path)):
        environment.update(assigned)
        return [os.path.abspath(path)], words[1:]
    shell = os.environ["SHELL"]
    call = [f"{name} $argv", "--"] if shell.endswith("fish") else [f'{name} "$@"', name]
    return [shell, "-ic", *call], []


def _expanded(word: str) -> str:
    return os.path.expandvars(os.path.expanduser(word))
