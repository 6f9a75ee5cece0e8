"""pi."""

import html
import re

from tests.e2e import own
from tests.e2e.drivers.base import Driver
from tests.e2e.sandbox import write
from tests.e2e.script import Call
from tests.e2e.wire import chat

OWN_EXTENSION = f"""export default (pi) => pi.on("before_agent_start", () => (
  {{ message: {{ customType: "own", content: "{own.HOOK_TEXT}", display: false }} }}
))
"""


class Pi(Driver):
    name = "pi"
    wire = chat
    config_folder = ".pi/agent"
    headless = ("-p",)
    resume = ("-p", "-c")
    full_context = 127_000
    ready = r"m1\s*$"

    def configure(self):
        self.sandbox.env["PI_OFFLINE"] = "1"
        provider = {
            "baseUrl": f"{self.model.url}/v1",
            "api": "openai-completions",
            "apiKey": "dummy",
            "models": [{"id": "m1"}],
        }
        self.update_json("models.json", providers={"mock": provider})
        # By default a short session is too small to compact.
        compaction = {"keepRecentTokens": 10}
        self.update_json("settings.json", defaultProvider="mock", defaultModel="m1", compaction=compaction)

    def add_own_extras(self):
        write(self.config / "extensions" / "own.js", OWN_EXTENSION)
        self.update_json("mcp.json", mcpServers={own.NAME: {**own.SERVER, "exposure": "direct"}})
        own.write_skill(self.config / "skills")

    def shell(self, command):
        return Call("bash", {"command": command})

    def edit(self, path, old, new):
        return Call("edit", {"path": path, "edits": [{"oldText": old, "newText": new}]})

    def skill(self, name, request):
        """pi has no skill tool: the model reads the file at the path that it was given."""
        listed = re.search(rf"<location>(.*/{name}/SKILL\.md)</location>", request.text)
        return Call("read", {"path": html.unescape(listed[1]) if listed else f"no skill {name} was offered"})

    def mcp(self, server, tool, arguments):
        return Call(f"mcp__{server}__{tool}", arguments)
