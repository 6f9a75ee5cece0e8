"""Show recall's status line in Claude Code, after the user's own.

Claude Code has one status line, and a plugin cannot set it.
"""

import json

from recall.adapters._base.injection import Injection, Launch, settings_in, shell_line

# Their command goes in a variable: it may hold a secret, and others can read a command line.
_THEIRS = "RECALL_WRAP_STATUS_LINE"


def status_line(launch: Launch, settings_files: list[str]) -> Injection:
    """Return the flag and the variable that set the status line.

    `settings_files` are in order of precedence.
    """
    # The last --settings replaces ours, and with --setting-sources their line may be one that must not run.
    if not launch.status or launch.has_flag("--settings", "--setting-sources", "--bg", "--background"):
        return Injection()
    tables = (settings_in(path).get("statusLine") for path in settings_files)
    theirs = next((table for table in tables if isinstance(table, dict)), {})
    command = (
        f'input=$(cat); theirs=$(printf "%s\\n" "$input" | eval "${{{_THEIRS}-}}"); '
        f'ours=$(printf %s "$input" | {shell_line(launch.status)}); '
        'printf %s "$theirs${theirs:+${ours:+ }}$ours"'
    )
    settings = {"statusLine": theirs | {"type": "command", "command": command}}
    return Injection(
        arguments=[f"--settings={json.dumps(settings)}"],
        environment={_THEIRS: str(theirs.get("command", ""))},
    )
