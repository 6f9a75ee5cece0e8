import contextlib
import json
import sqlite3

from hypothesis import given
from hypothesis import strategies as st

from recall.adapters._agy.reader import READER
from recall.adapters._base.reading import Tally
from tests.adapters.reading import find, read

CALLS = [
    {"name": "run_command", "args": {"CommandLine": '"make test"', "Cwd": "/src/shop"}},
    {"name": "view_file", "args": {"AbsolutePath": "/src/shop/a.py"}},
    {"name": "write_to_file", "args": {"TargetFile": "/src/shop/b.py"}},
]
STEPS = [
    {"type": "USER_INPUT", "source": "USER_EXPLICIT", "content": "<USER_REQUEST>\nTest\n</USER_REQUEST><X>"},
    {"type": "USER_INPUT", "source": "SYSTEM", "content": "Go on"},
    {"type": "PLANNER_RESPONSE", "content": "Testing.", "tool_calls": CALLS},
    {"type": "GENERIC", "status": "DONE", "content": "The command exited with code 2.\nOutput:\nboom"},
    {"type": "GENERIC", "status": "DONE", "content": "# exit code 1"},
    {"type": "NOVEL"},
]


def log(home, root="antigravity", name="transcript_full", steps=STEPS):
    path = home / f".gemini/{root}/brain/c1/.system_generated/logs/{name}.jsonl"
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("".join(json.dumps({"step_index": n, **step}) + "\n" for n, step in enumerate(steps)))
    return path


def test_steps(isolated):
    path, tally = log(isolated), Tally()
    assert READER.recognises("", path.read_bytes())
    [chat] = read("agy", path, tally)
    assert (chat.session.id, chat.prompts, tally.skipped) == ("c1", ["Test"], 1)
    assert [(tool.command, tool.files, tool.outcome) for tool in chat.of("tool")] == [
        ("make test", (), "failed"),
        ("", ("/src/shop/a.py",), "ok"),
        ("", ("/src/shop/b.py",), ""),
    ]


def test_a_renamed_log_keeps_its_id_as_it_grows(isolated):
    [short] = read("agy", log(isolated, steps=STEPS[:1]).rename(isolated / "a"))
    [full] = read("agy", log(isolated).rename(isolated / "b"))
    assert (short.session.id, short.records[0]) == (full.session.id, full.records[0])


def test_finds_the_uncut_log_once(isolated):
    log(isolated, name="transcript")
    full = log(isolated, root="antigravity-cli")
    assert find("agy") == [str(full)]


def test_folder(isolated):
    path, root = log(isolated), isolated / ".gemini/antigravity"
    assert read("agy", path)[0].session.folder == "/src/shop"
    (root / "history.jsonl").write_text('{"conversationId": "c1", "workspace": "/logged"}\n')
    assert read("agy", path)[0].session.folder == "/logged"
    with contextlib.closing(sqlite3.connect(root / "conversation_summaries.db")) as store:
        store.execute(
            "CREATE TABLE conversation_summaries AS "
            """SELECT 'c1' AS conversation_id, '["file:///my%20shop"]' AS workspace_uris"""
        )
    assert read("agy", path)[0].session.folder == "/my shop"


FIELDS = st.sampled_from(["type", "content", "status", "tool_calls", "step_index", "created_at"])


@given(st.dictionaries(FIELDS, st.sampled_from([None, -1, "x", [{"args": []}], {}])), st.integers(0, 5))
def test_mutated_records_never_raise(isolated, changes, where):
    read("agy", log(isolated, steps=[step | changes if n == where else step for n, step in enumerate(STEPS)]))
