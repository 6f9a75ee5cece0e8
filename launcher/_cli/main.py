"""The `recall` command: it picks a command's module, and is the one place where errors become exit codes."""

import importlib
import io
import os
import sys
from types import ModuleType
from typing import Annotated

import typer

from recall.core._lean.errors import Cancelled, InvalidInput, RecallError, StorageFailed
from recall.core._version import VERSION
from recall.launcher._cli import shortcut
from recall.launcher._output import emit_error

PANELS = {
    "Agents": ("wrap", "unwrap", "install", "uninstall", "instruct", "statusline", "mcp"),
    "Read": ("search", "list", "show", "wake", "check", "match", "ui"),
    "Write": ("remember", "decide", "handoff", "supersede", "mark", "forget", "restore", "add"),
    "Oversee": ("review", "guard", "report", "usage", "triggers", "tune", "learn", "eval"),
    "History": ("index", "sessions", "fix", "blame", "metrics"),
    "Learn": ("signals", "promote", "profile", "distill", "mine", "embed"),
    "Upkeep": ("status", "doctor", "lint", "sync", "backup", "repair", "move"),
    "Set up": ("demo", "init", "config"),
}
_OVERVIEW = """\
Usage: recall COMMAND [ARGS]...

One long-term memory for all your coding agents.

  recall wrap AGENT      Launch an agent with the shared memory
  recall remember TEXT   Save a lesson or a fact
  recall search TEXT     Search the pages and every agent's history
  recall ui              See all of it in a browser

{groups}

`recall COMMAND --help` explains one. Also: --version, --install-completion."""
_HURRIED = ("wrap", "search")  # these have speed targets


def _show_version(wanted: bool) -> None:
    if wanted:
        print(f"recall {VERSION}")
        raise typer.Exit


def _root(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, is_eager=True, help="Show the version.")
    ] = False,
) -> None:
    """One long-term memory for all your coding agents. Start with `recall wrap AGENT`."""


def _module(command: str) -> ModuleType:
    return importlib.import_module(f"recall.launcher._cli.commands.{command}")


def build(first_argument: str = "") -> typer.Typer:
    """Only the command that is about to run is imported, since each launch waits for it."""
    commands = {name: panel for panel, names in PANELS.items() for name in names}
    app = typer.Typer(
        pretty_exceptions_enable=False, context_settings={"help_option_names": ["-h", "--help"]}
    )
    app.callback()(_root)
    for name in [first_argument] if first_argument in commands else commands:
        module = _module(name)
        if hasattr(module, "app"):
            app.add_typer(module.app, name=name, rich_help_panel=commands[name])
        else:
            settings = getattr(module, "CONTEXT", None)
            app.command(name, rich_help_panel=commands[name], context_settings=settings)(module.run)
    return app


def _use_utf8() -> None:
    """Whatever the locale says: paths, pages and JSON are UTF-8."""
    if sys.getfilesystemencoding() != "utf-8":
        os.execv(sys.executable, [sys.executable, "-P", "-X", "utf8", "-m", "recall.launcher", *sys.argv[1:]])
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace")


def _as_recall_error(error: BaseException) -> RecallError:
    if isinstance(error, RecallError):
        return error
    if isinstance(error, typer.Abort | KeyboardInterrupt):
        return Cancelled("Cancelled.")
    if isinstance(error, typer.TyperException):
        context = getattr(error, "ctx", None)
        message = getattr(error, "format_message", error.__str__)()
        return InvalidInput(f"{message} See `{context.command_path if context else 'recall'} --help`.")
    if isinstance(error, OSError):
        return StorageFailed(
            f"{error}. Check that it exists, its permissions and the free space, then try again."
        )
    if os.environ.get("RECALL_DEBUG") == "1":
        raise error
    return RecallError(f"A bug in recall: {type(error).__name__}: {error}. RECALL_DEBUG=1 shows where.")


def _dispatch(arguments: list[str]) -> int | None:
    first = "".join(arguments[:1])
    if first in ("-h", "--help") or not (arguments or "_RECALL_COMPLETE" in os.environ):
        groups = (f"{panel:9}{'  '.join(names)}" for panel, names in PANELS.items())
        print(_OVERVIEW.format(groups="\n".join(groups)))
        return 0
    if first in _HURRIED:
        module = _module(first)
        interspersed = getattr(module, "CONTEXT", {}).get("allow_interspersed_args", True)
        if values := shortcut.read(module.run, arguments[1:], interspersed=interspersed):
            module.run(**values)
            return 0
    status: int | None = build(first)(arguments, "recall", standalone_mode=False)
    return status


def run(arguments: list[str]) -> int:
    try:
        status = _dispatch(arguments)
        if status == 130:  # how typer reports Ctrl-C
            raise KeyboardInterrupt
        return int(status or 0)
    except (Exception, KeyboardInterrupt) as caught:
        error = _as_recall_error(caught)
        emit_error(error.code, str(error), "--json" in arguments)
        return error.exit_status


def main() -> None:
    _use_utf8()
    sys.exit(run(sys.argv[1:]))
