"""opencode."""

from tests.e2e import own
from tests.e2e.drivers.base import Driver
from tests.e2e.sandbox import write
from tests.e2e.script import Call
from tests.e2e.wire import chat

OWN_PLUGIN = f"""export const Own = async () => ({{
  "experimental.chat.system.transform": async (_, {{ system }}) => {{ system.push("{own.HOOK_TEXT}") }},
}})
"""


class Opencode(Driver):
    name = "opencode"
    wire = chat
    config_folder = ".config/opencode"
    rewrites_config = True
    headless = ("run",)
    resume = ("run", "-c")
    ready = "Ask anything"
    quit_command = "/exit"
    full_context = 99_000
    compacted = r"Compaction · m1 · \d"

    def configure(self):
        self.sandbox.provide("rg")  # The skill tool fails without it.
        self.sandbox.env |= {
            "OPENCODE_DISABLE_MODELS_FETCH": "1",
            "OPENCODE_DISABLE_AUTOUPDATE": "1",
            # Any plugin makes opencode wait for an npm install, which must not reach a network.
            "npm_config_offline": "true",
        }
        provider = {
            "npm": "@ai-sdk/openai-compatible",
            "options": {"baseURL": f"{self.model.url}/v1", "apiKey": "dummy"},
            "models": {"m1": {"limit": {"context": 100_000, "output": 4000}}},
        }
        self.update_json("opencode.json", model="mock/m1", provider={"mock": provider})

    def add_own_extras(self):
        # Named in the config, as these are the keys that recall's own config could replace.
        self.update_json(
            "opencode.json",
            plugin=[write(self.config / "own.js", OWN_PLUGIN).as_uri()],
            skills={"paths": [str(self.config / "own-skills")]},
            mcp={own.NAME: {"type": "local", "command": own.SERVER_ARGV}},
        )
        own.write_skill(self.config / "own-skills")

    def shell(self, command):
        return Call("bash", {"command": command})

    def edit(self, path, old, new):
        return Call("edit", {"filePath": path, "oldString": old, "newString": new})

    def skill(self, name, request):
        return Call("skill", {"name": name})

    def subagent(self, task, forks):
        return Call("task", {"description": "Help", "prompt": task, "subagent_type": "general"})

    def mcp(self, server, tool, arguments):
        return Call(f"{server}_{tool}", arguments)
