"""Where the `recall` command starts."""

import os
import sys


def main() -> None:
    if sys.platform == "win32":  # before any import of fcntl
        from recall.core._lean.errors import Precondition
        from recall.launcher._output import emit_error

        message = "recall does not run on native Windows. Use WSL: install recall and your agents inside it."
        emit_error(Precondition.code, message, "--json" in sys.argv)
        sys.exit(Precondition.exit_status)
    if sys.argv[1:] in (["status", "line"], ["statusline"]):  # importing the CLI takes longer than the answer
        from recall.core._lean.paths import Home
        from recall.launcher._hook.statusline import show

        show(Home.find())
        os._exit(0)  # tidying up the interpreter would add a tenth
    from recall.launcher._cli import main as cli

    cli.main()


if __name__ == "__main__":
    main()
