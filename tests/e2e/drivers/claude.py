"""Claude Code."""

from tests.e2e import own
from tests.e2e.drivers.base import Driver
from tests.e2e.sandbox import write
from tests.e2e.script import Call
from tests.e2e.wire import anthropic

KEY = "sk-ant-dummy-" + "0" * 20


class Claude(Driver):
    name = "claude"
    wire = anthropic
    config_folder = ".claude"
    # The TUI would start in auto mode, where a model judges each call.
    flags = ("--permission-mode", "acceptEdits")
    headless = ("-p",)
    resume = ("-p", "-c")
    ready = "accept edits on"
    quit_command = "/exit"
    full_context = 990_000
    refused = "Interrupted"

    def configure(self):
        self.sandbox.env |= {
            "ANTHROPIC_BASE_URL": self.model.url,
            "ANTHROPIC_API_KEY": KEY,
            "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
            "CLAUDE_CODE_MAX_RETRIES": "0",
        }
        state = {
            "hasCompletedOnboarding": True,
            "customApiKeyResponses": {"approved": [KEY[-20:]], "rejected": []},
            "projects": {str(self.sandbox.project): {"hasTrustDialogAccepted": True}},
        }
        write(self.sandbox.home / ".claude.json", state)
        self.update_json("settings.json", permissions={"allow": ["Bash", f"mcp__{own.NAME}"]})

    def add_own_extras(self):
        self.update_json("settings.json", hooks=own.hooks("UserPromptSubmit"))
        self.update_json("../.claude.json", mcpServers={own.NAME: {**own.SERVER, "alwaysLoad": True}})
        own.write_skill(self.config / "skills")

    def shell(self, command):
        return Call("Bash", {"command": command})

    def edit(self, path, old, new):
        return Call("Edit", {"file_path": path, "old_string": old, "new_string": new})

    def skill(self, name, request):
        return Call("Skill", {"skill": "recall:recall" if name == "recall" else name})

    def subagent(self, task, forks):
        kind = "fork" if forks else "general-purpose"
        arguments = {"description": "Help", "prompt": task, "subagent_type": kind, "run_in_background": False}
        return Call("Agent", arguments)

    def mcp(self, server, tool, arguments):
        return Call(f"mcp__{'plugin_recall_recall' if server == 'recall' else server}__{tool}", arguments)
