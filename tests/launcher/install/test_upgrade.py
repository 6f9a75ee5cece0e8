"""A home that an earlier release made keeps working when recall is upgraded in place.

The release is built from git's history. Nothing is downloaded: its venv borrows, from the one that runs the
tests, just the packages that it asks for.
"""

import asyncio
import json
import os
import shutil
import subprocess
import sys
import tomllib
from importlib import metadata

import pytest
from mcp import Client, StdioServerParameters
from packaging.requirements import Requirement

from recall.adapters import _registry
from recall.launcher._launch import rehearsal
from tests.e2e import machine
from tests.extraction.transcripts import Transcript
from tests.user import GUARD, KAFKA, KAFKA_PROMPT, ROOT, User, git, repository, tree

pytestmark = pytest.mark.slow

RELEASE = "569ea43"


def run(*words, **options):
    done = subprocess.run(words, capture_output=True, encoding="utf-8", timeout=300, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def needed_by(requirements, extras=()):
    """Yield the installed distributions that these requirements lead to."""
    for wanted in map(Requirement, requirements):
        if not wanted.marker or any(wanted.marker.evaluate({"extra": extra}) for extra in ("", *extras)):
            yield (found := metadata.distribution(wanted.name))
            yield from needed_by(found.requires or (), wanted.extras)


class Installation:
    """A checkout of the release, and a venv with a wheel or an editable install of it."""

    def __init__(self, folder, kind):
        self.checkout, self.venv, self.kind = folder / "checkout", folder / "venv", kind
        try:
            git(ROOT, "cat-file", "-e", f"{RELEASE}^{{commit}}")
        except subprocess.CalledProcessError:
            machine.unavailable(f"{RELEASE} is not in this clone; run `git fetch --unshallow`")
        git(folder, "clone", "-q", "--shared", "--no-checkout", ROOT, self.checkout)
        git(self.checkout, "checkout", "-q", RELEASE)
        run(sys.executable, "-m", "venv", "--without-pip", self.venv)
        self.install()

    def install(self):
        [packages] = self.venv.glob("lib/*/site-packages")
        project = tomllib.loads((self.checkout / "pyproject.toml").read_text("utf-8"))["project"]
        for found in {one.name: one for one in needed_by(project["dependencies"])}.values():
            for name in {file.parts[0] for file in found.files} - {"..", *os.listdir(packages)}:
                (packages / name).symlink_to(found.locate_file(name))
        build = f"from setuptools import build_meta; build_meta.build_{self.kind}('dist')"
        run(sys.executable, "-c", build, cwd=self.checkout)
        pip = (sys.executable, "-m", "pip", "--python", self.venv / "bin" / "python")
        run(
            *pip, "install", "--no-index", "--no-deps", "--force-reinstall", *self.checkout.glob("dist/*.whl")
        )
        git(self.checkout, "clean", "-fdxq", "build", "dist")

    def pull(self):
        """Put today's files, committed or not, in the release's place. As in a pull, old bytecode stays."""
        git(self.checkout, "rm", "-rq", ".")
        for name in os.fsdecode(git(ROOT, "ls-files", "-coz", "--exclude-standard")).split("\0"):
            if (ROOT / name).is_file():
                (self.checkout / name).parent.mkdir(parents=True, exist_ok=True)
                shutil.copy(ROOT / name, self.checkout / name)

    def recall(self, *words):
        return json.loads(run(self.venv / "bin" / "recall", *words, "--json"))["data"]


def claude_hears(user, event, folder=None):
    """Run the hook that Claude Code has installed, as it would."""
    hooks = json.loads((user.home / ".claude/skills/recall/hooks/hooks.json").read_bytes())["hooks"]
    dialect, event.folder = _registry.dialect("claude"), str(folder or user.project)
    payload = dialect.sample(event)
    line = hooks[payload["hook_event_name"]][0]["hooks"][0]["command"]
    output = run("sh", "-c", line, input=json.dumps(payload), cwd=event.folder)
    return dialect.understand(json.loads(output or "{}"))


def call_tool(server, name, arguments):
    async def call():
        parameters = StdioServerParameters(command=server["command"], args=server["args"])
        async with Client(parameters, mode="legacy") as client:
            return (await client.call_tool(name, arguments)).content[0].text

    return asyncio.run(call())


def check_guards(user):
    push = rehearsal.action("git push --force")
    verdict = claude_hears(user, push)
    assert verdict.decision == "deny" and GUARD["reason"] in verdict.reason, user.log()
    assert not claude_hears(user, rehearsal.action("git push")).decision

    # Codex's guard goes through the MCP server.
    server = tomllib.loads((user.home / ".codex/config.toml").read_text("utf-8"))["mcp_servers"]["recall"]
    dialect = _registry.dialect("codex")
    verdict = dialect.understand(json.loads(call_tool(server, "hook", dialect.sample(push))))
    assert verdict.decision == "deny" and GUARD["reason"] in verdict.reason, user.log()


@pytest.mark.parametrize("kind", ["wheel", "editable"])
def test_a_home_of_the_earlier_release_works_after_an_upgrade(tmp_path, monkeypatch, kind):
    monkeypatch.setenv("HOME", str(home := tmp_path.resolve() / "home"))
    user, installation = User(home), Installation(tmp_path.resolve(), kind)
    recall = installation.recall
    monkeypatch.chdir(user.project)
    user.page()
    user.page("no-force", title="Force", description="Do not force.", symptoms=[], tags=[], guard=GUARD)
    recall("guard", "arm", "no-force", "--yes")
    transcript = Transcript(user).prompt("where is the wombat").reply("In the burrow.")
    recall("index")
    transcript.path.unlink()  # so only the archive has it
    for agent in ("claude", "codex"):
        recall("install", agent)
    [editor] = recall("install", "cursor", "--scope", "project")["mcp_settings"]
    check_guards(user)
    pages = tree(user.vault)

    installation.pull()
    if kind == "wheel":
        installation.install()

    # An editable install now lacks every package that the release did not need.
    check_guards(user)
    new_project = repository(home / "other")
    assert claude_hears(user, rehearsal.action("git push --force"), new_project).decision == "deny"
    assert KAFKA["description"] in claude_hears(user, rehearsal.prompt(KAFKA_PROMPT)).context, user.log()

    if kind == "editable":
        installation.install()
    assert "wombat" in recall("search", "wombat")["results"][0]["text"]
    pasted = json.loads(editor["text"])["mcpServers"]["recall"]
    assert "kafka-rebalance" in call_tool(pasted, "search", {"query": "kafka"})
    assert tree(user.vault) == pages
    assert recall("show", recall("remember", "Numbats eat termites.")["id"])
    recall("install", "claude")
    check_guards(user)
    recall("uninstall", "--all")
    assert [
        path for name in (".claude", ".codex") for path in (home / name).rglob("*") if path.is_file()
    ] == []
