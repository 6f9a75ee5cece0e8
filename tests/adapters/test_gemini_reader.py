import hashlib
import json
import os
import shutil

import pytest
from hypothesis import given
from hypothesis import strategies as st

from recall.adapters._base.reading import Places, Tally
from recall.adapters._gemini.reader import READER
from tests.adapters.reading import SAMPLES, find, read

INTERACTIVE, HEADLESS = sorted((SAMPLES / "gemini").glob("*.jsonl"))
HEADER = {"sessionId": "s1", "projectHash": hashlib.sha256(b"/src/shop").hexdigest()}


def write(path, *lines):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("".join(json.dumps(line) + "\n" for line in lines))
    return path


def user(name, text):
    return {"id": name, "type": "user", "content": text}


def call(name, output="", **arguments):
    result = [{"functionResponse": {"response": {"output": output}}}]
    tool = {"name": name, "args": arguments, "status": "success", "result": result}
    return {"id": name, "type": "gemini", "toolCalls": [tool]}


def test_rewound_turns_and_copies_made_by_compression_are_left_out():
    tally = Tally()
    [chat] = read("gemini", INTERACTIVE, tally)
    assert (chat.session.folder, tally.skipped) == ("/home/dev/shop-api", 0)
    assert chat.prompts[1:] == [
        "No, always use make test in this repo, and keep @app.py as it is",
        "Ship it",
        "List what changed",
        "Thanks",
    ]
    assert [len(chat.of(kind)) for kind in ("reply", "usage", "compaction", "interrupt")] == [5, 10, 1, 1]
    usage = chat.of("usage")[0]
    assert (usage.input_tokens, usage.cache_read_tokens, usage.output_tokens) == (800, 200, 25)
    assert [tool.outcome for tool in chat.of("tool")] == ["failed", "ok", "refused", "ok", "refused"]
    assert chat.of("tool")[0].text.startswith("Traceback")
    assert chat.of("tool")[0].text.endswith("No module named 'shopdb'")
    assert len({record.key for record in chat.records}) == len(chat.records)


def test_headless_prompts_lose_their_hook_context():
    [chat] = read("gemini", HEADLESS)
    assert chat.prompts == [
        "Add a NOTES.md and check that the tests pass",
        "Also say that tests need the virtualenv",
    ]


@pytest.mark.parametrize("indent", [None, 2])
def test_older_json(isolated, indent):
    output = "Command: make\nDirectory: (root)\nOutput: boom\nError: (none)\nExit Code: 2\nSignal: (none)"
    messages = [
        user("1", "Build it"),
        user("2", "/help"),
        user("3", "I ran the following shell command:\nls"),
        call("run_shell_command", output, command="make"),
        call("read_file", "code", absolute_path="/src/shop/lib/a.py"),
        call("write_todos", todos=[{"description": "Build", "status": "completed"}]),
    ]
    path = isolated / "any"
    path.write_text(json.dumps({**HEADER, "messages": messages}, indent=indent))
    assert READER.recognises("", path.read_bytes())
    [chat] = read("gemini", path)
    assert (chat.session.folder, chat.prompts) == ("/src/shop", ["Build it"])
    assert [(tool.action, tool.command, tool.outcome, tool.text) for tool in chat.of("tool")] == [
        ("run", "make", "failed", "boom"),
        ("read", "", "ok", ""),
        ("plan", "[x] Build", "ok", ""),
    ]


def test_a_replaced_list_only_adds(isolated):
    listed = {"$set": {"messages": [user("2", "<state_snapshot>"), user("3", "One")]}}
    path = write(isolated / "log", HEADER, user("1", "One"), listed, {"$new": 1}, user("4", "Two"))
    tally = Tally()
    assert read("gemini", path, tally)[0].prompts == ["One", "Two"]
    assert tally.skipped == 1


def test_finds_one_copy_and_subagents(isolated, monkeypatch):
    monkeypatch.setenv("GEMINI_CLI_HOME", str(isolated / "other"))
    store = isolated / "other/.gemini/tmp/shop"
    main = write(store / "chats/session-1.jsonl", HEADER)
    write(store / "chats/session-1.json", HEADER)
    shutil.copytree(store, store.with_name("0a1b"))
    (store / ".project_root").write_text("/src/shop")
    child = write(store / "chats/s1/s2.jsonl", {"sessionId": "s2", "kind": "subagent"}, user("1", "Look"))
    assert find("gemini") == [str(child), str(main)]
    [chat] = read("gemini", child)
    assert (chat.session.id, chat.session.part, chat.session.folder) == ("s1", "s2", "/src/shop")
    assert chat.prompts == []


@pytest.mark.parametrize(
    ("rule", "words"),
    [({}, "after 30 days"), ({"maxAge": "7d"}, "after 7 days"), ({"enabled": False}, "keeps")],
)
def test_retention(isolated, rule, words):
    write(isolated / ".gemini/settings.json", {"general": {"sessionRetention": rule}})
    assert words in READER.retention(Places(os.environ))


@given(st.data())
def test_mutated_records_never_raise(isolated, data):
    lines = [json.loads(line) for line in INTERACTIVE.read_text().splitlines()]
    tables = lines + [tool for line in lines for tool in line.get("toolCalls", [])]
    for table in data.draw(st.lists(st.sampled_from(tables), min_size=20, max_size=40)):
        table[data.draw(st.sampled_from(list(table)))] = data.draw(st.sampled_from([None, -1, "", [[]], {}]))
    read("gemini", write(isolated / "log", *lines))
