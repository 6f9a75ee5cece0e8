"""Run a command that was typed inside an agent, and print all that it says. The hook starts this."""

import contextlib
import io
import sys

from recall.core._lean.errors import NotFound
from recall.launcher._cli import main
from recall.skills._commands import Command, commands


def output_of(command: Command, text: str) -> str:
    outputs = []
    for words in command.runs:
        arguments = [word.replace("{}", text) for word in words if text or "{}" not in word]
        output = io.StringIO()
        with contextlib.redirect_stdout(output), contextlib.redirect_stderr(output):
            try:
                status: object = main.run(arguments)
            except SystemExit as ending:
                status = ending.code
        if status == 0:
            return output.getvalue()
        outputs.append(output.getvalue())
        if status != NotFound.exit_status:
            break
    return "".join(outputs)


if __name__ == "__main__":
    print(output_of(commands()[sys.argv[1]], sys.argv[2]))
