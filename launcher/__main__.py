"""Where the `recall` command starts."""

import sys


def main() -> None:
    if sys.argv[1:] == ["statusline"]:  # importing the CLI would take several times as long as the answer
        from recall.core._paths import Home
        from recall.launcher._statusline import show

        return show(Home.find())
    from recall.launcher import _cli

    return _cli.main()


if __name__ == "__main__":
    main()
