"""Codex takes hooks, their trust and the MCP server as `-c` flags. Only skills need files."""

import json
import os
import re
from typing import Any

from recall.adapters import _agent, _envelope
from recall.adapters._agent import Agent, Injection, Launch, as_json
from recall.adapters._offer import Offer, labelled, markdown, skill_path
from recall.adapters.codex._trust import objection, trust_table
from recall.core import _files
from recall.core._errors import Precondition
from recall.core._paths import short_hash
from recall.skills._commands import unanswered

# Codex runs the command when this expires, so the MCP server gives up on its question well before.
_ASK_TIMEOUT_SECONDS = 3600
_RELAYED = ("hook_event_name", "session_id", "cwd", "tool_name", "tool_input")
_OWN_SERVER = re.compile(rb"""^\W*(?:mcp_servers\.)?["']?recall["']?\s*[\].=]""", re.MULTILINE)


def _inject(launch: Launch) -> Injection:
    home = launch.user_folder("CODEX_HOME", ".codex")
    config = os.path.join(home, "config.toml")
    _check_arguments(launch)
    # Codex would merge two servers of one name, which breaks both.
    server = "recall_memory" if _OWN_SERVER.search(_files.read_bytes(config) or b"") else "recall"
    handlers = _handlers(launch, server)
    plugin = _plugin_files(launch.offer)
    # Named after the content, so that wraps with other vaults or settings never share a folder.
    market = f"recall-{short_hash(repr(plugin))[:8]}"
    settings: dict[str, Any] = {
        f"mcp_servers.{server}": {"command": launch.mcp[0], "args": [*launch.mcp[1:], "--relay", "codex"]},
        **{f"hooks.{name}": [{"hooks": [handler]}] for name, handler in handlers.items()},
        "hooks.state": trust_table(handlers),
        **({"plugins": {f"recall@{market}": {"enabled": True}}} if plugin else {}),
    }
    flags = as_flags(settings)
    # Any -c keeps Codex out of its shared daemon; this only spares the user the warning about it.
    flags = ["--no-daemon", *flags] if not launch.has_flag("--no-daemon") else flags
    problem = launch.remembered(
        f"accepts hooks {home} {launch.project_root}",
        [config, "/etc/codex/requirements.toml", "/etc/codex/managed_config.toml"],
        lambda: objection([*launch.program, *flags], launch.environment, launch.project_root, len(handlers)),
    )
    if problem:
        raise Precondition(problem)
    # A plugin in the cache does nothing unless a flag enables it.
    root = os.path.join(home, "plugins", "cache", market, "recall", "local")
    return Injection(flags, user_files={os.path.join(root, name): text for name, text in plugin.items()})


def _plugin_files(offer: Offer) -> dict[str, str]:
    files = offer.skill_files() | offer.voice_file("") | command_files(offer, "")
    return files and files | {os.path.join(".codex-plugin", "plugin.json"): as_json({"name": "recall"})}


def command_files(offer: Offer, root: str) -> dict[str, str]:
    """Codex has no custom slash commands. A skill that the model is not told of, `$recall:NAME`, serves."""
    files = {}
    for command in offer.commands:
        path = skill_path(root, command.name)
        files[path] = markdown({"name": command.name, "description": labelled(command)}, unanswered())
        policy = os.path.join(os.path.dirname(path), "agents", "openai.yaml")
        files[policy] = "policy:\n  allow_implicit_invocation: false\n"
    return files


def _handlers(launch: Launch, server: str) -> dict[str, dict[str, Any]]:
    command: dict[str, Any] = {"type": "command", "command": launch.hook_line}
    handlers = {
        name: command | {"timeout": _agent.hook_timeout(kind)} for name, kind in _envelope.KINDS.items()
    }
    handlers["SessionEnd"] = command | {"timeout": 3}  # Codex's cap, and the hash is taken after capping
    handlers["PreToolUse"] = {
        "type": "mcp_tool",
        "server": server,
        "tool": "hook",
        "timeout": _ASK_TIMEOUT_SECONDS,
        "input": {key: f"${{{key}}}" for key in _RELAYED},
    }
    return handlers


def _check_arguments(launch: Launch) -> None:
    if launch.has_flag("--remote", "--cloud"):
        raise Precondition("the session runs elsewhere")
    overrides = [value.replace(" ", "") for value in launch.values_of("-c", "--config")]
    if "hooks" in launch.values_of("--disable") or "features.hooks=false" in overrides:
        raise Precondition("its arguments switch hooks off")
    replaced = ("hooks=", *(f"hooks.{name}=" for name in _envelope.KINDS))
    if any(value.startswith(replaced) for value in overrides):
        raise Precondition(
            "your `-c hooks` would replace recall's; put those hooks in config.toml to have both"
        )


def as_flags(settings: dict[str, Any]) -> list[str]:
    return [word for key, value in settings.items() for word in ("-c", f"{key}={_toml(value)}")]


def _toml(value: Any) -> str:
    if isinstance(value, dict):
        return "{" + ",".join(f"{_toml(key)}={_toml(item)}" for key, item in value.items()) + "}"
    if isinstance(value, list):
        return "[" + ",".join(map(_toml, value)) + "]"
    return json.dumps(value, ensure_ascii=False)


AGENT = Agent(
    name="codex",
    title="Codex",
    package="@openai/codex",
    tested_version="0.177.3",
    signature=r"^codex-cli ",
    markers=("CODEX_THREAD_ID", "CODEX_SANDBOX", "CODEX_CI"),
    sessionless="agents app-server archive completion debug delete doctor exec-server features help login "
    "logout migrate-nfs-db migrate-rollouts plugin queue remote-control sandbox unarchive update",
    inject=_inject,
)
