"""Reports, the status line, and the deep check."""

import asyncio
import json
import os
import subprocess
import sys

import pytest
from mcp import Client

from recall.launcher._mcp.server import build
from tests.user import GUARD, KAFKA, RECALL, repository, tree, write

ID = "kafka-rebalance"


def queue(user):
    return {item["id"]: item for item in user.recall("review", "--json").data["items"]}


def test_a_report_waits_with_its_moves_and_demotes_nothing(user, monkeypatch):
    page = user.page().read_bytes()
    with monkeypatch.context() as inside:
        inside.setenv("RECALL_WRAP", "codex")
        for reason in ("It is API_KEY=hunter2hunter2 now.", "Too old.", "Too old."):
            said = user.recall("report", "kafka", "Wrong", reason, "--json").data
        user.recall("review", "accept", "wrong:", code=5)
    [item] = queue(user).values()
    assert said["status"] == "unchanged" and len(item["keys"]) == 2 and "codex: Too old." in item["why"]
    assert "hunter2" not in str(tree(user.vault))
    assert f"recall page supersede {ID} TEXT" in user.recall("review").out
    assert (user.vault / "concepts" / f"{ID}.md").read_bytes() == page
    assert KAFKA["description"] in user.prompt().context

    user.recall("review", "accept", item["id"])
    assert queue(user) == {} and user.prompt().context == ""
    user.recall("report", ID, "wrong", "Again.", code=5)


def test_a_dismissed_report_stays_away_and_an_edit_settles_one(user):
    user.page()
    user.recall("report", ID, "irrelevant", "This was about the docs.")
    assert "nothing to accept" in user.recall("review", "accept", "irrelevant:", code=5).err
    user.recall("review", "reject", "irrelevant:")
    user.recall("report", ID, "irrelevant", "This was about the docs.")
    assert queue(user) == {} and KAFKA["description"] in user.prompt().context

    for number in range(15):
        user.recall("report", ID, "irrelevant", f"Task {number}.")
    assert len(queue(user)[f"irrelevant:{ID}"]["keys"]) == 10
    user.page(symptoms=["CommitFailedException on offsets"])
    assert queue(user) == {}


def test_reports_over_mcp_are_negative_and_keep_to_the_project(user):
    user.page()
    user.page("theirs", project="example.com/acme/api")

    async def errors(*calls):
        async with Client(build(user.scope(), writer="process:pi")) as client:
            fields = (dict(zip(("id", "verdict", "reason"), call, strict=True)) for call in calls)
            return [(await client.call_tool("report", one)).is_error for one in fields]

    calls = [(ID, "helpful", "Yes."), ("theirs", "wrong", "No."), (ID, "wrong", " "), (ID, "wrong", "No.")]
    assert asyncio.run(errors(*calls)) == [True, True, True, False]
    assert queue(user)[f"wrong:{ID}"]["why"] == "reported as wrong by pi: No."


def busy_session(user):
    user.page()
    user.page("by-act", title="Make", symptoms=[], tags=[], acts=["^make"])
    user.arm()
    user.prompt(session="one")
    user.prompt("hello there", session="one")
    user.act("make all", session="one/a subagent")
    user.act("ls", session="one")
    for _ in range(2):
        user.act("git push --force", session="one", CLAUDE_CODE_SESSION_ATTENDED="1")


def test_the_status_line_counts_one_session_without_the_log(user, monkeypatch):
    assert user.process("statusline").out == ""
    busy_session(user)
    user.prompt("hello there", session="two")
    os.remove(user.storage.hook_log)
    assert user.process("statusline", stdin='{"session_id": "one"}').out == "rc:1/2 !2 +1\n"
    assert user.process("statusline", stdin='{"session_id": "../three"}').out == ""
    assert user.recall("statusline", "--session", "one", "--json").data["questions"] == 2

    monkeypatch.chdir(write(user.project / "src" / "a", "").parent)
    assert user.process("statusline", stdin="junk").out == "rc:0/1\n"
    assert user.start("statusline").stdout.read() == b"rc:0/1\n", "with its input left open"
    monkeypatch.chdir(repository(user.home / "api"))
    assert user.process("statusline").out == ""


def test_the_status_line_imports_no_framework(user):
    done = subprocess.run(
        [sys.executable, "-X", "importtime", RECALL, "statusline"], input=b"", capture_output=True
    )
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.decode().splitlines()}
    assert "recall.retrieval._push.tally" in imported and not imported & {
        "typer",
        "recall.core._lean.hook_log",
        "json",
    }


@pytest.mark.parametrize(("theirs", "shown"), [(None, "rc:1/1"), ("cut -c3-9 # zoé's", "session rc:1/1")])
def test_wrap_adds_it_to_the_users_own_line_only_when_asked(user, theirs, shown):
    user.page()
    user.prompt(session="one")
    user.program("claude", "true")
    own = {"statusLine": {"type": "command", "command": theirs, "padding": 2}} if theirs else {}
    write(user.home / ".claude" / "settings.json", json.dumps(own))

    def flag(*arguments):
        plan = user.recall("wrap", "--dry-run", "--json", "claude", *arguments).data
        return next((word[11:] for word in plan["argv"] if word.startswith("--settings=")), None), plan

    assert flag()[0] is None
    user.recall("config", "set", "offer.statusline", "true")
    assert flag("--settings", "{}")[0] is None
    settings, plan = flag()
    line = json.loads(settings)["statusLine"]
    done = subprocess.run(
        ["sh", "-c", line["command"]],
        input=b'{"session_id": "one"}',
        capture_output=True,
        env=os.environ | plan["environment"],
    )
    assert (done.stdout.decode(), line.get("padding")) == (shown, theirs and 2) and "cut" not in settings


def deep(user, code):
    checks = user.recall("doctor", "--deep", "--json", code=code).data["checks"]
    return [check for check in checks if check["name"] in ("lint", "guard test", "canary")]


@pytest.mark.slow
def test_the_deep_check_passes_a_sound_vault_and_explains_each_failure(user):
    user.page()
    user.page("elsewhere", title="Burrows", symptoms=["wombat burrow collapses"], project="example.com/a/b")
    user.arm()
    assert "fail" not in {check["status"] for check in deep(user, 0)}

    user.page("vague", title="Things", symptoms=["it is not working"], tags=[])
    user.page("leaky", title="Leaky", symptoms=[], guard=GUARD | {"examples": ["git push -f"]})
    write(user.vault / "concepts" / "broken.md", "---\ntitle: [\n---\n")
    failures = {check["name"]: check for check in deep(user, 5) if check["status"] == "fail"}
    assert (
        "vague stays silent" in failures["canary"]["message"] and "rarer words" in failures["canary"]["fix"]
    )
    assert "`git push -f` through" in failures["guard test"]["message"]
    assert "broken.md" in failures["lint"]["message"] and failures["lint"]["fix"]
    assert "canary" not in user.recall("doctor", code=None).out
