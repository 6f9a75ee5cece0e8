"""Where agents keep their own notes about a project. recall only reads them."""

import os
import re

# From the project's root. Those in its folders are found like any other Markdown.
INSTRUCTIONS = (
    "AGENTS.md",
    "AGENTS.override.md",
    "CLAUDE.md",
    "CLAUDE.local.md",
    ".claude/CLAUDE.md",
    "GEMINI.md",
    ".github/copilot-instructions.md",
)


def memory_folders(*checkouts: str) -> list[str]:
    """Return Claude Code's memory folders for these checkouts.

    They need not exist yet.
    """
    config = os.path.abspath(os.path.expanduser(os.environ.get("CLAUDE_CONFIG_DIR") or "~/.claude"))
    return sorted({os.path.join(config, "projects", _folder_name(place), "memory") for place in checkouts})


def _folder_name(checkout: str) -> str:
    # JavaScript replaces by UTF-16 unit, so an emoji becomes two dashes.
    return re.sub(r"[^A-Za-z0-9]", lambda match: "--" if ord(match[0]) > 0xFFFF else "-", checkout)
