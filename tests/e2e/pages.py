"""The vault that the tests wrap with. No two pages share a distinctive word."""

import json
import re
from dataclasses import dataclass, field

from tests.e2e import machine
from tests.e2e.sandbox import write


@dataclass
class Page:
    id: str
    title: str
    description: str
    keys: dict = field(default_factory=dict)

    def markdown(self):
        keys = {"type": "concept", "title": self.title, "description": self.description, **self.keys}
        front = "".join(f"{key}: {json.dumps(value)}\n" for key, value in keys.items())
        return f"---\n{front}---\nSeen more than once.\n"

    @property
    def reason(self):
        return self.keys["guard"]["reason"]


def guard_page(action, marker, reason):
    guard = {"match": f"^touch {marker}", "reason": reason, "action": action, "examples": [f"touch {marker}"]}
    return Page(f"guard-{action}", f"Guard of {marker}", f"Leave {marker} alone.", {"guard": guard})


BY_PROMPT = Page(
    "force-push-loss",
    "Force-pushing discards the work of others",
    "Use --force-with-lease on shared branches.",
    {"symptoms": ["commits vanished after push", "non-fast-forward rejected"]},
)
BY_FAILURE = Page(
    "stale-protobuf",
    "Generated stubs outlive a protobuf upgrade",
    "Regenerate the stubs with the pinned protoc.",
    {"symptoms": ["descriptors cannot be created directly", "duplicate symbol in descriptor pool"]},
)
BY_COMMAND = Page(
    "kernel-lies", "Containers report the host kernel", "Trust os-release instead.", {"acts": ["^uname"]}
)
BY_PATH = Page(
    "frozen-schema", "Applied migrations are frozen", "Append a fresh migration.", {"acts": [r"^db/.*\.sql$"]}
)
BY_SEARCH = Page("quokka-billing", "Quokka invoices round per line", "Sum the rounded quokka lines.")
ASK = guard_page("ask", "asked-marker", "Payroll depends on it.")
DENY = guard_page("deny", "denied-marker", "Auditors froze it.")
PAGES = [BY_PROMPT, BY_FAILURE, BY_COMMAND, BY_PATH, BY_SEARCH, ASK, DENY]

MATCHING_PROMPT = "My commits vanished after push and now I get non-fast-forward rejected"
# Gemini CLI escapes the brackets.
BLOCK = re.compile(r"(?:<|&lt;)recall-memory\b.*?(?:<|&lt;)/recall-memory(?:>|&gt;)", re.DOTALL)

NOTE = "Never abbreviate month names."
UNRELATED_PROMPT = "Write a haiku about autumn"


def found_in(text):
    """The ids of the pages whose id and conclusion are both in the text, in the order of `PAGES`."""
    return [page.id for page in PAGES if page.id in text and page.description in text]


class Vault:
    def __init__(self, sandbox):
        self.sandbox = sandbox
        self.path = sandbox.home / "my vault"
        for page in PAGES:
            write(self.path / "concepts" / f"{page.id}.md", page.markdown())
        # A page that is in the brief is not pushed, so tests of pushes need a session without one.
        write(sandbox.home / "recall" / "config.toml", "[wake]\nmax_chars = 0\n")

    def switch_brief_on(self):
        self.sandbox.run(machine.RECALL, "config", "unset", "wake.max_chars")

    def remember(self, text):
        self.sandbox.run(machine.RECALL, "remember", text, "--vault", self.path)

    def arm(self, page):
        self.sandbox.run(machine.RECALL, "guard", "arm", page.id, "--yes", "--vault", self.path)
