"""Claude Code loads a plugin folder from recall's own storage, so none of the user's files is written."""

import glob
import os
import sys

from recall.adapters import _agent
from recall.adapters._agent import Agent, Injection, Launch, as_json, settings_in
from recall.adapters._offer import Offer, markdown
from recall.adapters.claude._dialect import KINDS
from recall.core._errors import Precondition
from recall.core._version import VERSION
from recall.skills._commands import unanswered

_MANAGED = "/Library/Application Support/ClaudeCode" if sys.platform == "darwin" else "/etc/claude-code"
_TOOLS = "Bash|Monitor|Read|Write|Edit|MultiEdit|NotebookEdit|Grep|Glob"


def _inject(launch: Launch) -> Injection:
    config = launch.user_folder("CLAUDE_CONFIG_DIR", ".claude")
    _check(launch, config)
    offer, plugin = launch.offer, os.path.join(launch.folder, "plugin")
    arguments = ["--plugin-dir", plugin]
    files = {
        "plugin/.claude-plugin/plugin.json": as_json({"name": "recall", "version": VERSION}),
        "plugin/hooks/hooks.json": as_json({"hooks": {name: [_hook(launch, name)] for name in KINDS}}),
        **offer.skill_files("plugin"),
        **command_files(offer, "plugin"),
    }
    if offer.mcp:
        server = {"command": launch.mcp[0], "args": launch.mcp[1:], "alwaysLoad": True}
        if launch.server:
            server = {"type": "http", **launch.server.settings(), "alwaysLoad": True}
        files["plugin/.mcp.json"] = as_json({"mcpServers": {"recall": server}})
        tools = ",".join(f"mcp__plugin_recall_recall__{tool}" for tool in _agent.READING_TOOLS)
        # --allowedTools is variadic: only the form with = leaves the user's prompt alone.
        arguments.append(f"--allowedTools={tools}")
    return Injection(
        arguments=arguments,
        environment=launch.server.variables() if launch.server else {},
        own_files=files,
        user_files=offer.voice_file(plugin),
        user_folders=[os.path.join(config, "plugins", "data", "recall-inline")],
    )


def _hook(launch: Launch, name: str) -> dict[str, object]:
    handler = {"type": "command", "command": launch.hook_line, "timeout": _agent.hook_timeout(KINDS[name])}
    return {**({"matcher": _TOOLS} if "Tool" in name else {}), "hooks": [handler]}


def command_files(offer: Offer, root: str) -> dict[str, str]:
    files = {}
    for command in offer.commands:
        front = {"description": command.description, "disable-model-invocation": True}
        hint = {"argument-hint": command.takes} if command.takes else {}
        files[os.path.join(root, "commands", f"{command.name}.md")] = markdown(front | hint, unanswered())
    return files


def _check(launch: Launch, config: str) -> None:
    if launch.has_flag("--bare", "--safe-mode"):
        raise Precondition("--bare and --safe-mode load no plugin")
    managed = [
        os.path.join(config, "remote-settings.json"),
        os.path.join(_MANAGED, "managed-settings.json"),
        *sorted(glob.glob(os.path.join(_MANAGED, "managed-settings.d", "*.json"))),
    ]
    for path in managed:
        for key in ("disableSideloadFlags", "allowManagedHooksOnly", "disableAllHooks"):
            if settings_in(path).get(key) is True:
                raise Precondition(f"the managed setting {key} is on in {path}")
    project = os.path.join(launch.project_root, ".claude")
    by_precedence = [
        *launch.values_of("--settings")[-1:],
        os.path.join(project, "settings.local.json"),
        os.path.join(project, "settings.json"),
        os.path.join(config, "settings.json"),
    ]
    choices = (settings_in(source).get("disableAllHooks") for source in by_precedence)
    if next((choice for choice in choices if choice is not None), False) is True:
        raise Precondition("disableAllHooks is on in its settings")
    _agent.require_flag(launch, "--plugin-dir")


AGENT = Agent(
    name="claude",
    title="Claude Code",
    package="@anthropic-ai/claude-code",
    tested_version="2.1.358",
    signature=r"\(Claude Code\)",
    markers=("CLAUDECODE", "CLAUDE_CODE_SESSION_ID"),
    sessionless="accept-program attach auth auto-mode doctor gateway import install kill logs plugin plugins "
    "purge remote-control respawn rm setup-token stop ultrareview update upgrade",
    inject=_inject,
    # These sessions outlive their wrap, and so its token.
    can_share=lambda arguments: {"--bg", "--background", "--tmux", "agents"}.isdisjoint(arguments),
)
