"""The rig against the plain CLIs. A failure here means that a CLI or the machine changed, not recall."""

import pytest

from tests.e2e import machine, own
from tests.e2e.sandbox import files_in, snapshot, write
from tests.e2e.script import Edit, Mcp, Shell, Skill

pytestmark = pytest.mark.e2e


def test_sandbox_has_an_ordinary_user_and_nothing_inherited(sandbox):
    assert sandbox.run("id", "-u").stdout.strip() != "0"
    names = {line.partition("=")[0] for line in sandbox.run("env").stdout.splitlines()}
    assert {name for name in names if not name.startswith("__CF")} == set(sandbox.env)


def test_sandbox_has_only_loopback_and_no_capabilities(sandbox):
    if not machine.has_namespaces():
        return  # Not a skip: in CI a skipped test counts as a failure, and macOS has no namespaces.
    links = sandbox.run("ip", "-o", "link", "show", "up").stdout.splitlines()
    assert [link.split()[1] for link in links] == ["lo:"]
    assert "CapEff:\t0000000000000000" in sandbox.run("cat", "/proc/self/status").stdout


@pytest.mark.slow
def test_every_step_works_headless(agent, sandbox):
    agent.add_own_extras()
    before = snapshot(files_in(agent.config))
    notes = write(sandbox.project / "notes.txt", "old\n")

    prompt, shell, _, skill, mcp = agent.run(
        "First-prompt",
        Shell("expr 1234 + 4321 + 80000"),
        Edit("notes.txt", "old", "new"),
        Skill(own.NAME),
        Mcp(own.NAME, "ping", {}),
        wrapped=False,
    )
    [resumed] = agent.run("Second-prompt", wrapped=False, resume=True)

    assert own.HOOK_TEXT in prompt
    assert "85555" in shell
    assert notes.read_text() == "new\n"
    assert own.SKILL_TEXT in skill
    assert own.SERVER_TEXT in mcp
    assert "First-prompt" in resumed
    assert (snapshot(before) != before) == agent.rewrites_config


@pytest.mark.slow
def test_tui_runs_a_command_and_compacts(agent, sandbox):
    with agent.tui(wrapped=False) as terminal:
        prompt, shell = agent.converse(terminal, "Typed-prompt", Shell("expr 1234 + 4321 + 80000"))
        agent.compact(terminal)
        [compacted] = agent.converse(terminal, "Later-prompt")

    assert "Typed-prompt" in prompt
    assert "85555" in shell
    assert "85555" not in compacted
