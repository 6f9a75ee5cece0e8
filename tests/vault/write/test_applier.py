import json
import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

import frontmatter
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from recall.core._lean.paths import Home
from recall.core._lean.scope import Scope
from recall.vault._write.applier import apply
from tests.user import KAFKA, tree, write

ADD = {"op": "add", **KAFKA}
OTHER = {"op": "add", "title": "Pin Node", "description": "Use .nvmrc.", "symptoms": ["engine mismatch"]}
ID = "slow-handlers-make-kafka-rebalance"


def add(user, *operations, flags=(), code=0):
    envelope = json.dumps({"operations": operations})
    return user.recall("add", "-", "--json", *flags, stdin=envelope, code=code).data


def test_an_added_page_is_indexed_logged_and_pushed_at_once(user):
    user.prompt()
    assert add(user, ADD)["results"][0]["id"] == ID
    page = frontmatter.load(user.vault / "concepts" / f"{ID}.md")
    assert (page["project"], page["generated"]["by"][:6]) == ("example.com/acme/shop", "human:")
    assert f"](concepts/{ID}.md) - {KAFKA['description']}" in (user.vault / "index.md").read_text()
    assert re.search(rf"## \d{{4}}-\d\d-\d\d\n\n\* \*\*Creation.*{ID}", (user.vault / "log.md").read_text())
    assert ID in user.prompt().context


def test_a_global_page_by_an_agent(user, monkeypatch):
    monkeypatch.setenv("RECALL_WRAP", "codex")
    add(user, ADD, flags=["--global"])
    page = frontmatter.load(user.vault / "concepts" / f"{ID}.md")
    assert ("project" in page, page["generated"]["by"]) == (False, "process:codex")


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        ({"symptoms": []}, "needs `symptoms`"),
        ({"body": "line\n" * 61}, "60 lines"),
        ({"verified": [{"by": "human:x"}]}, "verified"),
        ({"superseded_by": "x"}, "superseded_by"),
        ({"stale_after": "2030-01-01T00:00:00Z"}, "stale_after"),
        ({"guard": {"match": "^x", "reason": "y", "armed": True}}, "armed"),
        ({"id": "../escape"}, "id"),
        ({"acts": ["(a+)+$"]}, "too long"),
        ({"closest": "nothing-like-it", "difference": "x"}, "no page"),
        ({"closest": "x"}, "difference"),
        ({"op": "explode"}, "op"),
        ({"op": "remember"}, "op"),
    ],
)
def test_a_refusal_says_why_and_does_not_stop_the_rest(user, change, reason):
    refused, applied = add(user, ADD | change, OTHER, code=2)["results"]
    assert reason in refused["reason"] and applied["status"] == "applied"
    assert os.listdir(user.vault / "concepts") == ["pin-node.md"]


def test_a_near_duplicate_is_refused_by_name(user):
    user.page("the-first")
    reworded = ADD | {"title": "Kafka", "description": "Lower max.poll.records, so batches finish in time"}
    results = add(user, reworded, OTHER, OTHER, code=2)["results"]
    assert "the-first" in results[0]["reason"] and "pin-node" in results[2]["reason"]


def test_a_long_case_is_linked_from_its_concept(user):
    case = {
        "op": "add",
        "type": "case",
        "id": "outage",
        "title": "Outage",
        "description": "D",
        "body": "x\n" * 500,
    }
    add(user, case, ADD | {"evidence": ["outage"], "closest": "outage", "difference": "It is the lesson."})
    assert "## Evidence\n\n* [Outage](/cases/outage.md)" in (user.vault / "concepts" / f"{ID}.md").read_text()


def test_dry_run_shows_the_diff_and_writes_nothing(user):
    before = tree(user.vault)
    assert f"+++ b/concepts/{ID}.md" in add(user, ADD, flags=["--dry-run"])["diff"]
    assert tree(user.vault) == before


def test_secrets_never_reach_the_vault(user):
    data = add(user, ADD | {"title": "DB_PASSWORD=hunter22", "body": "postgres://a:hunter22@db/x"})
    assert data["results"][0]["redacted"] == 2
    assert "hunter22" not in repr(tree(user.vault))


def test_a_persons_index_keeps_its_text_and_line_endings(user):
    index = write(user.vault / "index.md", "# Mine\r\n\r\n<!-- keep -->\r\n")
    add(user, ADD)
    assert index.read_bytes().startswith(b"# Mine\r\n\r\n<!-- keep -->\r\n\r\n# Concepts\r\n")


def test_a_vault_in_a_newer_format_is_not_written(user):
    write(user.vault / ".recall.json", '{"version": 99}')
    assert "newer recall" in user.recall("add", "-", stdin=json.dumps({"operations": [ADD]}), code=5).err


@pytest.mark.parametrize("text", ["", "{", "[]", '{"operations": 3}', "[" * 100_000])
def test_input_that_is_no_envelope(user, text):
    assert json.loads(user.recall("add", "-", "--json", stdin=text, code=2).err)["kind"] == "error"


def test_the_contract_is_the_schema_that_validates(user):
    text = user.recall("add", "--contract").out
    assert not re.search("verified|stale_after|superseded_by|armed|destroy", text)
    schema = json.loads(text)["$defs"]["Add"]
    assert (
        set(schema["required"]) == {"op", "title", "description"} and schema["additionalProperties"] is False
    )


KILLED_AT_A_RENAME = """
import itertools, os, signal, sys
from recall.launcher._cli.main import run
calls, replace = itertools.count(), os.replace
def dying(source, target):
    if "/vault/" in target and next(calls) == int(sys.argv[1]):
        os.kill(os.getpid(), signal.SIGKILL)
    replace(source, target)
os.replace = dying
run(["add", "-"])
"""


@pytest.mark.parametrize("files_written", [0, 2])
def test_a_change_that_was_killed_halfway_is_finished_by_the_next(user, files_written):
    envelope = json.dumps({"operations": [ADD]}).encode()
    killed = subprocess.run([sys.executable, "-c", KILLED_AT_A_RENAME, str(files_written)], input=envelope)
    assert killed.returncode == -9
    add(user, OTHER)
    assert [(user.vault / name).read_text().count(f"{ID}.md") for name in ("index.md", "log.md")] == [1, 1]
    assert list(user.vault.rglob("*.tmp")) == [] and (user.vault / "concepts" / f"{ID}.md").exists()


@pytest.mark.slow
def test_concurrent_writers_all_land(user):
    writers = [user.start("add", "-") for _ in range(4)]
    for number, writer in enumerate(writers):
        note = {"op": "add", "type": "note", "title": "Same", "description": f"n{number}"}
        writer.stdin.write(json.dumps({"operations": [note]}).encode())
        writer.stdin.close()
    assert [writer.wait(60) for writer in writers] == [0] * 4
    assert len(os.listdir(user.vault / "notes")) == (user.vault / "index.md").read_text().count("* [") == 4


TEXT = st.text(max_size=30)
OPERATIONS = st.fixed_dictionaries(
    {"op": st.just("add"), "title": TEXT, "description": TEXT, "symptoms": st.lists(TEXT, max_size=2)},
    optional={
        "type": st.sampled_from(["note", "case"]),
        "body": TEXT,
        "id": st.sampled_from(["a", "A", "log"]),
    },
)


@settings(max_examples=25)
@given(st.lists(st.lists(OPERATIONS, max_size=4), max_size=3))
def test_any_operations_leave_a_conformant_vault_with_every_acknowledged_page(batches):
    with tempfile.TemporaryDirectory() as folder:
        vault = Path(folder, "vault")
        vault.mkdir()
        scope = Scope(Home.under(folder), str(vault), "p", folder, {})
        outcomes = [
            apply(scope, {"operations": b}, "human:x", everywhere=False, dry_run=False) for b in batches
        ]
        paths = [item["path"] for outcome in outcomes for item in outcome["results"] if item["path"]]
        assert sorted(paths) == sorted(str(path.relative_to(vault)) for path in vault.glob("*/*.md"))
        assert all(frontmatter.load(vault / path)["type"] for path in paths)
        if paths:
            assert (vault / "index.md").read_text().count("\n* [") == len(paths)
