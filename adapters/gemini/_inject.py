"""Gemini CLI has no flag for hooks, so recall journals an extension into the user's `.gemini`.

Each of its files is the same for every wrap, and holds nothing of a vault or a person. It runs the commands
that wrap puts in the environment, and so does nothing in a plain session. Only names that start with
GEMINI_CLI_ always reach hooks and servers.
"""

import json
import os
import re
import shlex

from recall.adapters import _agent
from recall.adapters._agent import Agent, Injection, Launch, as_json, settings_in
from recall.adapters._offer import VOICE_SKILL, Offer, labelled
from recall.adapters.gemini._dialect import ATTENDED, KINDS
from recall.core._errors import Precondition
from recall.core._version import VERSION
from recall.skills._commands import unanswered

_HOOK = "GEMINI_CLI_RECALL_HOOK"
_SERVER = "GEMINI_CLI_RECALL_SERVER"
_TOOLS = "^(run_shell_command|read_file|write_file|replace|grep_search|glob|list_directory)$"


def _inject(launch: Launch) -> Injection:
    config = os.path.join(launch.user_folder("GEMINI_CLI_HOME", ""), ".gemini")
    chosen = _split(launch.values_of("-e", "--extensions"))
    _check(launch, config, chosen)
    hooks = {name: [_hook(name)] for name in KINDS}
    # A plain session needs a server too, or it reports a fault. Quotes after $ stop the expansion.
    idle = shlex.join(launch.idle_mcp).replace("$", "$''")
    server = {"command": "sh", "args": ["-c", f'eval "exec ${{{_SERVER}-}}"; exec {idle}']}
    if launch.server:  # a session without the variables gets an empty `url`, and so runs the command
        server |= launch.server.settings(_SERVER, default=":-")
    extension = os.path.join(config, "extensions", "recall")
    manifest = {"name": "recall", "version": VERSION, "mcpServers": {"recall": server}}
    is_headless = _has_letter(launch, "p") or launch.has_flag("--prompt", "--acp", "--experimental-acp")
    is_attended = launch.has_terminal and not is_headless
    policies = _split(launch.values_of("--policy", "--admin-policy"))
    return Injection(
        arguments=["--extensions=recall"] if chosen and "recall" not in chosen else [],
        environment={
            _HOOK: shlex.join(launch.hook),
            _SERVER: shlex.join(launch.mcp) if launch.offer.mcp else "",
            # An enclosing wrap's server may be for another vault.
            **{name: "" for name in launch.environment if name.startswith(f"{_SERVER}_")},
            **(launch.server.variables(_SERVER) if launch.server else {}),
            ATTENDED: json.dumps(policies) if is_attended and not _is_ci(launch) else "",
        },
        user_files={
            os.path.join(extension, "gemini-extension.json"): as_json(manifest),
            os.path.join(extension, "hooks", "hooks.json"): as_json({"hooks": hooks}),
            **launch.offer.skill_files(extension),
            **launch.offer.fetching_voice_file(extension),
            **command_files(launch.offer, extension),
            os.path.join(config, "policies", "recall-wrap.toml"): _approvals(),
        },
    )


def _hook(name: str) -> dict[str, object]:
    # Gemini expands $NAME in these files itself, unquoted. It leaves ${NAME-} to the shell.
    command = f'eval "${{{_HOOK}-}}" 2>/dev/null || true'
    timeout = _agent.hook_timeout(KINDS[name]) * 1000
    handler = {"type": "command", "name": "recall", "command": command, "timeout": timeout}
    return {**({"matcher": _TOOLS} if "Tool" in name else {}), "hooks": [handler]}


def command_files(offer: Offer, root: str) -> dict[str, str]:
    """The hook sees only the expanded text, so that ends with the command as it was typed."""
    files = {}
    for command in offer.commands:
        prompt = f"{unanswered()}\n/recall:{command.name} {{{{args}}}}"
        path = os.path.join(root, "commands", "recall", f"{command.name}.toml")
        files[path] = f"description = {json.dumps(labelled(command))}\nprompt = {json.dumps(prompt)}\n"
    return files


def _has_letter(launch: Launch, letter: str) -> bool:
    """A short flag, alone or in a cluster such as -yp."""
    return any(re.fullmatch(rf"-[a-z]*{letter}[a-z]*(=.*)?", word, re.DOTALL) for word in launch.arguments)


def _is_ci(launch: Launch) -> bool:
    """Gemini goes headless there even on a terminal."""
    return "true" in (launch.environment.get("CI"), launch.environment.get("GITHUB_ACTIONS"))


def _split(values: list[str]) -> list[str]:
    return [part.strip() for value in values for part in value.split(",")]


def _approvals() -> str:
    """Gemini ignores allow rules inside an extension. At priority 0, any rule of the user's wins."""
    targets = [f'mcpName = "recall"\ntoolName = "{tool}"' for tool in _agent.READING_TOOLS]
    for skill in ("recall", VOICE_SKILL):
        targets.append(f"""toolName = "activate_skill"\nargsPattern = '"name":"{skill}"'""")
    rules = (f'\n[[rule]]\n{target}\ndecision = "allow"\npriority = 0\n' for target in targets)
    return "# Written by `recall wrap`, which removes it when its last session ends.\n" + "".join(rules)


def _check(launch: Launch, config: str, extensions: list[str]) -> None:
    if extensions == ["none"]:
        raise Precondition("`-e none` loads no extension")
    if _has_letter(launch, "s") or launch.has_flag("--sandbox"):
        raise Precondition("recall cannot be reached from inside its sandbox")
    for folder in ("/etc/gemini-cli", os.path.join(launch.project_root, ".gemini"), config):
        path = os.path.join(folder, "settings.json")
        hooks = settings_in(path).get("hooksConfig")
        if isinstance(hooks, dict) and "enabled" in hooks:
            if hooks["enabled"] is False:
                raise Precondition(f"hooksConfig.enabled is false in {path}")
            return


AGENT = Agent(
    name="gemini",
    title="Gemini CLI",
    package="@google/gemini-cli",
    tested_version="0.72.0",
    signature=r"^Usage: gemini ",
    markers=("GEMINI_CLI", "GEMINI_SESSION_ID"),
    sessionless="extension extensions gemma hook hooks models",
    inject=_inject,
    can_share=lambda arguments: True,
)
