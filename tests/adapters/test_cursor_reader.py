import contextlib
import json
import re
import sqlite3

from hypothesis import given
from hypothesis import strategies as st

from recall.adapters._base.reading import Tally
from recall.adapters._cursor.reader import READER
from tests.adapters.reading import find, read
from tests.adapters.test_continue_reader import mutated, saved

GLOBAL = ".cursor-server/data/User/globalStorage/state.vscdb"
SHELL = {
    "name": "run_terminal_cmd",
    "status": "completed",
    "rawArgs": '{"command": "make"}',
    "result": '{"output": "no rule", "exitCodeV2": 2}',
}
EDIT = {"name": "edit_file_v2", "params": '{"relativeWorkspacePath": "a.c"}', "userDecision": "rejected"}
BUBBLES = {
    "z": {
        "type": 1,
        "text": "fix it",
        "createdAt": "2025-10-09T08:53:20Z",
        "modelInfo": {"modelName": "gpt-5"},
    },
    "y": {"type": 2, "text": "", "thinking": {"text": "hmm"}},
    "x": {"type": 2, "toolFormerData": SHELL},
    "w": {"type": 2, "toolFormerData": EDIT},
    "v": {"type": 2, "text": "Done.", "tokenCount": {"inputTokens": 9, "outputTokens": 2}},
    "u": {"type": 1, "rawText": "fix it"},
    "t": None,
}
ROWS = {f"bubbleId:c1:{name}": bubble for name, bubble in BUBBLES.items()} | {
    "composerData:c1": {"name": "Build", "fullConversationHeadersOnly": [{"bubbleId": b} for b in BUBBLES]},
    "composerData:empty": {"conversation": []},
}
ASKED = (
    "<attached_files>\n<user_query>no</user_query>\n</attached_files>\n<user_query>\nfix it\n</user_query>"
)
LINES = [
    {"role": role, "message": {"content": [block]}}
    for role, block in [
        ("user", {"type": "text", "text": ASKED}),
        ("assistant", {"type": "tool_use", "name": "Shell", "input": {"command": "make"}}),
        ("assistant", {"type": "tool_use", "name": "StrReplace", "input": {"path": "/src/a.c"}}),
        ("assistant", {"type": "text", "text": "Done.\n\n[REDACTED]"}),
        ("user", {"type": "text", "text": "<system_reminder>be brief</system_reminder>"}),
        ("user", {"type": "text", "text": ASKED}),
    ]
]


def stored(path, rows, table="cursorDiskKV"):
    path.parent.mkdir(parents=True, exist_ok=True)
    with contextlib.closing(sqlite3.connect(path)) as db, db:
        db.execute("PRAGMA synchronous = OFF")
        for name in {"ItemTable", table}:
            db.execute(f"CREATE TABLE IF NOT EXISTS {name} (key TEXT UNIQUE ON CONFLICT REPLACE, value BLOB)")
        db.executemany(f"INSERT INTO {table} VALUES (?, ?)", [(k, json.dumps(v)) for k, v in rows.items()])
    return path


def written(path, lines=LINES):
    return saved(path, "".join(json.dumps(line) + "\n" for line in lines))


def test_the_database(isolated):
    path, tally = stored(isolated / GLOBAL, ROWS), Tally()
    workspace = path.parent.parent / "workspaceStorage/1/state.vscdb"
    stored(workspace, {"composer.composerData": {"allComposers": [{"composerId": "c1"}]}}, "ItemTable")
    saved(workspace.with_name("workspace.json"), {"folder": "file:///src/my%20app"})
    assert [READER.recognises("x", file.read_bytes()) for file in (path, workspace)] == [True, False]
    [found] = read("cursor", path, tally)
    assert (found.session.id, found.session.folder, found.records[0].time) == (
        "c1",
        "/src/my app",
        1760000000,
    )
    assert (found.prompts, tally.skipped) == (["fix it", "fix it"], 1)
    assert [(t.command, t.files, t.outcome, t.text) for t in found.of("tool")] == [
        ("make", (), "failed", "no rule"),
        ("", ("a.c",), "refused", ""),
    ]
    assert [(u.model, u.input_tokens, u.output_tokens) for u in found.of("usage")] == [("gpt-5", 9, 2)]


def test_only_a_changed_chat_gets_a_new_stamp(isolated):
    path = stored(isolated / "db", ROWS | {"composerData:c2": {"conversation": [BUBBLES["z"]]}})
    before = READER.sources(str(path))
    after = READER.sources(str(stored(path, {"bubbleId:c1:y": BUBBLES["v"]})))
    assert [old.stamp == new.stamp for old, new in zip(before, after, strict=True)] == [False, True]
    assert read("cursor", path)[1].prompts == ["fix it"]


def test_the_oldest_chats(isolated):
    tab = {
        "tabId": "t1",
        "bubbles": [{"type": "user", "text": "why?"}, {"type": "ai", "rawText": "Because."}],
    }
    rows = {"workbench.panel.aichat.view.aichat.chatdata": {"tabs": [tab]}}
    [found] = read("cursor", stored(isolated / "db", rows, "ItemTable"))
    assert (found.session.id, [r.text for r in found.records]) == ("t1", ["why?", "Because."])


def test_a_chat_in_both_stores_counts_once(isolated):
    transcript = written(isolated / ".cursor/projects/src/agent-transcripts/c1/c1.jsonl")
    assert find("cursor") == [str(transcript)]
    path = stored(isolated / GLOBAL, ROWS)
    assert find("cursor") == [str(path)]
    [rich], [poor] = read("cursor", path), read("cursor", transcript)
    assert rich.session.id == poor.session.id
    assert [r.key for r in rich.records if r.kind != "usage"] == [r.key for r in poor.records]
    assert len({r.key for r in poor.records}) == 5


def test_transcripts_and_their_folder(isolated, monkeypatch):
    monkeypatch.setenv("CURSOR_CONFIG_DIR", str(isolated / "moved"))
    for name in ("my", "my-app.js"):
        (isolated / name).mkdir()
    project = re.sub("[^A-Za-z0-9]+", "-", str(isolated / "my-app.js")).strip("-")
    chat = isolated / "moved/projects" / project / "agent-transcripts/c1"
    paths = [written(chat / "c1.jsonl"), written(chat / "subagents/s.jsonl")]
    assert find("cursor") == list(map(str, paths))
    [top], [sub] = (read("cursor", path) for path in paths)
    assert (top.session.folder, top.prompts) == (str(isolated / "my-app.js"), ["fix it", "fix it"])
    assert (sub.session.id, sub.session.part, sub.prompts, sub.of("reply")[0].text) == (
        "c1",
        "s",
        [],
        "Done.",
    )


def test_the_text_form(isolated):
    text = f"user:\n{ASKED}\n\nassistant:\n[Thinking] hm\n[Tool call] Shell\n  command: make\n"
    path = saved(isolated / "any", text + "[Tool result] Shell\n  no rule\n\nDone.\n")
    assert READER.recognises(str(path), path.read_bytes())
    assert [r.text or r.command for r in read("cursor", path)[0].records] == ["fix it", "make", "Done."]


@given(st.data())
def test_odd_content_never_raises(isolated, data):
    read(
        "cursor",
        stored(
            isolated / "db",
            {key: mutated(value, data) for key, value in ROWS.items()}
            | {"composerData:c1": ROWS["composerData:c1"]},
        ),
    )
    read("cursor", written(isolated / "lines", [mutated(line, data) for line in LINES]))
