"""The `recall` command: it picks a command's module, and is the one place where errors become exit codes."""

import gc
import importlib
import io
import os
import sys

from recall.core._config import config_file
from recall.core._lean.errors import Cancelled, InvalidInput, Precondition, RecallError, StorageFailed
from recall.core._lean.paths import Home
from recall.launcher._output import emit_error, say

_HURRIED = ("wrap", "search", "status", "index")  # these have speed targets
_OBJECTS_BETWEEN_COLLECTIONS = 100_000


def _use_utf8() -> None:
    """Make paths, pages and JSON UTF-8, whatever the locale says."""
    if sys.getfilesystemencoding() != "utf-8":
        os.execv(sys.executable, [sys.executable, "-P", "-X", "utf8", "-m", "recall.launcher", *sys.argv[1:]])
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace")


def _as_recall_error(error: BaseException) -> RecallError:
    if isinstance(error, RecallError):
        return error
    import typer

    if isinstance(error, typer.Abort | KeyboardInterrupt):
        return Cancelled("Cancelled.")
    if isinstance(error, typer.TyperException):
        context = getattr(error, "ctx", None)
        message = getattr(error, "format_message", error.__str__)().partition(", unable to ")[0]
        if (
            message.startswith("No such option")
            and context
            and any(one.nargs < 0 for one in context.command.params)
        ):
            message = f"{message.rstrip('.')}. If it belongs to your text, put that in quotes or after `--`"
        return InvalidInput(
            f"{message.rstrip('.')}. See `{context.command_path if context else 'recall'} --help`.".replace(
                "?.", "?"
            )
        )
    if isinstance(error, OSError):
        return StorageFailed(
            f"{error}. Check that it exists, its permissions and the free space, then try again."
        )
    if os.environ.get("RECALL_DEBUG") == "1":
        raise error
    if isinstance(error, ModuleNotFoundError):  # as when a checkout was updated under an editable install
        return Precondition(f"recall needs {error.name}, which is not installed. Install recall again.")
    return RecallError(f"A bug in recall: {type(error).__name__}: {error}. RECALL_DEBUG=1 shows where.")


def _launch_if_usual(words: list[str]) -> None:
    """Run `wrap [--vault PATH] AGENT ...` without importing what the command's other options need."""
    vault, words = (words[1], words[2:]) if words[:1] == ["--vault"] and words[1:] else (None, words)
    if words and not words[0].startswith("-"):
        from recall.launcher._wrap import identify, wrapping

        wrapping.wrap(identify.identify(words[0], None, Home.find()), words[1:], vault)


def _dispatch(arguments: list[str]) -> int | None:
    first = "".join(arguments[:1])
    if first in ("-h", "--help") or not (arguments or "_RECALL_COMPLETE" in os.environ):
        from recall.launcher._cli import help_text

        print(help_text.overview())
        return 0
    if first == "wrap":
        _launch_if_usual(arguments[1:])
    if first in _HURRIED:
        from recall.launcher._cli import shortcut

        module = importlib.import_module(f"recall.launcher._cli.commands.{first}")
        interspersed = getattr(module, "CONTEXT", {}).get("allow_interspersed_args", True)
        if (values := shortcut.read(module.run, arguments[1:], interspersed=interspersed)) is not None:
            module.run(**values)
            return 0
    from recall.launcher._cli import tree

    status: int | None = tree.root()(arguments, "recall", standalone_mode=False)
    return status


def _complain(unless_in: str = "") -> None:
    """Name the config's bad values on one line. The longest complaint includes the shared ones."""
    if (line := max(config_file.complaints, key=len, default="")) not in unless_in:
        say(f"recall: {line}")


def run(arguments: list[str]) -> int:
    config_file.complaints.clear()
    try:
        status = _dispatch(arguments)
        if status == 130:  # how typer reports Ctrl-C
            raise KeyboardInterrupt
        _complain()
        return int(status or 0)
    except (Exception, KeyboardInterrupt) as caught:
        error = _as_recall_error(caught)
        if "--json" not in arguments:  # or stderr would not be one JSON value
            _complain(unless_in=str(error))
        emit_error(error.code, str(error), "--json" in arguments)
        return error.exit_status


def main() -> None:
    _use_utf8()
    # Nearly all that a command makes stays in use, so looking for cycles as often as usual finds none.
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    status = run(sys.argv[1:])
    gc.freeze()  # or the exit would look through all of it once more
    sys.exit(status)
