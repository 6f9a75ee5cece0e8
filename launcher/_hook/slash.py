"""Answer a command that the user typed inside an agent.

The hook cannot import the CLI, so a child runs the command. What was typed stays one argument.
"""

import os
import sys

from recall.adapters._base import events
from recall.core._lean.paths import Home
from recall.core._lean.scope import WRAP_MARKER, WRAP_VAULT, Scope
from recall.core._lean.text import printable
from recall.core._system import posix
from recall.skills._commands import Command, commands

_MOST_TYPED = 2000
_MOST_SHOWN = 8000  # agents cut a hook's longer answer, or move it to a file


def answer(typed: str, scope: Scope, agent: str) -> str:
    """Run a command and return what to show. `typed` is a command's name and what followed it."""
    word, text = [*printable(typed).split(maxsplit=1), "", ""][:2]
    name, text = word.lower(), text.strip()
    command = commands().get(name)
    if command is None or not scope.settings.get("offer.commands"):
        return "recall: commands are off in this session. The setting is offer.commands."
    if problem := _misuse(command, text):
        return f"recall: {problem}"
    _enter(scope, agent)
    child = [sys.executable, "-P", "-X", "utf8", "-m", "recall.launcher._cli.slash_command", name, text]
    output = posix.run_detached(child, events.COMMAND_SECONDS)
    if output is None:
        return (
            f"recall: {name} is still at work, and goes on in the background. Its output will not be shown."
        )
    shown = printable(output.decode(errors="replace")).strip()
    if len(shown) > _MOST_SHOWN:
        return f"{shown[:_MOST_SHOWN]}\n[Cut. `recall {command.runs[0][0]}` in a terminal shows all.]"
    return shown or f"recall: {name} gave no answer. Try `recall doctor` in a terminal."


def _misuse(command: Command, text: str) -> str:
    if len(text) > _MOST_TYPED:
        return f"{command.name} takes at most {_MOST_TYPED:,} characters. Shorten the text."
    if text and not command.takes:
        return f"{command.name} takes nothing after its name."
    if not text and command.takes.isupper() and not command.takes.startswith("["):
        return f"type {command.takes} after {command.name}."
    return ""


def _enter(scope: Scope, agent: str) -> None:
    """Go back to the launch's vault and project, whatever the agent did to its folder and environment."""
    os.chdir(scope.root)
    os.environ.pop("RECALL_VAULT", None)
    os.environ[WRAP_VAULT] = scope.vault
    os.environ[WRAP_MARKER] = agent  # a model can call the hook too, so this never counts as a person
    if Home.under(scope.home.config).folders() == scope.home.folders():
        os.environ["RECALL_HOME"] = scope.home.config
