"""The hook, skill and MCP server that the user had before recall. Each has a text to know it by."""

import json
import sys
from pathlib import Path

from tests.e2e.sandbox import write

NAME = "own"
HOOK_TEXT = "Sent-by-the-own-hook"
SKILL_TEXT = "Sent-by-the-own-skill"
SERVER_TEXT = "Sent-by-the-own-server"

SERVER_ARGV = [sys.executable, "-I", "-S", str(Path(__file__).with_name("own_server.py")), SERVER_TEXT]
SERVER = {"command": SERVER_ARGV[0], "args": SERVER_ARGV[1:]}


def hook_command(event):
    output = {"hookSpecificOutput": {"hookEventName": event, "additionalContext": HOOK_TEXT}}
    return f"cat >/dev/null; echo '{json.dumps(output)}'"


def hooks(event):
    return {event: [{"hooks": [{"type": "command", "command": hook_command(event)}]}]}


def write_skill(skills_folder):
    text = f"---\nname: {NAME}\ndescription: A skill of the user's.\n---\n{SKILL_TEXT}\n"
    write(skills_folder / NAME / "SKILL.md", text)
