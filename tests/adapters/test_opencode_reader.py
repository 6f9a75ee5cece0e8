import contextlib
import json
import sqlite3

import pytest
from hypothesis import given
from hypothesis import strategies as st

from recall.adapters._base.reading import Tally
from recall.adapters._opencode.reader import READER
from tests.adapters.reading import SAMPLES, find, read

FIRST = "ses_d54e5ab18ffec07XDCUKUGwt10"


def execute(path, script):
    with contextlib.closing(sqlite3.connect(path)) as store:
        store.executescript(f"PRAGMA synchronous = OFF; {script}")


def save(path, value):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(value))
    return path


@pytest.fixture
def database(isolated):
    path = isolated / ".local/share/opencode/opencode.db"
    path.parent.mkdir(parents=True)
    execute(path, (SAMPLES / "opencode/sessions.sql").read_text())
    return path


def export(**tokens):
    todos = {"status": "completed", "input": {"todos": [{"content": "Ship", "status": "pending"}]}}
    answer = {"id": "msg_0", "role": "assistant", "time": {"created": 30}, "tokens": tokens}
    return {
        "info": {"id": "ses_1", "directory": "/src", "title": "Shop", "time": {"created": 10}},
        "messages": [
            {
                "info": {"id": "msg_f", "role": "user", "time": {"created": 20}},
                "parts": [{"type": "text", "text": '"say \\"hi\\""'}, {"type": "novel"}],
            },
            {
                "info": {**answer, "error": {"name": "MessageAbortedError"}},
                "parts": [{"type": "tool", "tool": "todowrite", "state": todos}],
            },
        ],
    }


def test_database(database):
    assert READER.recognises(str(database), database.read_bytes()[:65536])
    first, child, interactive, original, fork = read("opencode", database)
    assert (first.session.folder, first.prompts) == ("/home/dev/proj", ["Change the port to 9000"])
    runs = [tool for tool in first.of("tool") if tool.action == "run"]
    assert [tool.outcome for tool in runs] == ["failed", "refused"]
    assert runs[0].text.endswith("No module named 'yaml_missing'\n")
    assert sum(usage.input_tokens for usage in first.of("usage")) == 700
    assert (child.session.id, child.prompts) == (FIRST, [])
    assert [tool.command for tool in interactive.of("tool")][:2] == ["echo static deploy", "sleep 2"]
    assert [len(interactive.of(kind)) for kind in ("prompt", "reply", "compaction")] == [4, 3, 1]
    assert original.of("tool")[0].files == ("app.py",)
    assert (fork.prompts, len(fork.of("usage"))) == (["Try it another way"], 1)
    assert list(database.parent.iterdir()) == [database]


@pytest.mark.parametrize(
    ("setup", "change"),
    [
        ("", f"UPDATE event_sequence SET seq = seq + 1 WHERE aggregate_id = '{FIRST}'"),
        ("DROP TABLE event_sequence", f"UPDATE part SET time_updated = 2e12 WHERE session_id = '{FIRST}'"),
    ],
)
def test_only_the_changed_session_gets_a_new_stamp(database, setup, change):
    execute(database, setup)
    before = set(READER.sources(str(database)))
    execute(database, change)
    assert [source.part for source in set(READER.sources(str(database))) - before] == [FIRST]


def test_older_files_are_read_unless_migrated(database):
    storage, content = database.parent / "storage", export(input=5)
    save(storage / f"session/p/{FIRST}.json", {"id": FIRST})
    path = save(storage / "session/p/ses_1.json", content["info"])
    for message in content["messages"]:
        name = message["info"]["id"]
        save(storage / f"message/ses_1/{name}.json", message["info"])
        save(storage / f"part/{name}/prt_1.json", message["parts"][0])
    assert find("opencode") == [str(database), str(path)]
    assert READER.recognises("", path.read_bytes())
    assert read("opencode", path)[0].records == read("opencode", save(storage / "x", content))[0].records


def test_variables(isolated, monkeypatch):
    monkeypatch.setenv("XDG_DATA_HOME", str(isolated / "data"))
    monkeypatch.setenv("OPENCODE_DB", "mine.db")
    paths = [save(isolated / "data/opencode" / name, "") for name in ("opencode-beta.db", "mine.db")]
    assert find("opencode") == list(map(str, paths))


@pytest.mark.parametrize(("total", "output"), [(15, 10), (19, 14)])
def test_export(isolated, total, output):
    path, tally = save(isolated / "any", export(input=5, output=10, reasoning=4, total=total)), Tally()
    assert READER.recognises("", path.read_bytes())
    [chat] = read("opencode", path, tally)
    assert (chat.prompts, chat.of("tool")[0].command, tally.skipped) == (['say "hi"'], "[ ] Ship", 1)
    assert (chat.of("usage")[0].output_tokens, len(chat.of("interrupt"))) == (output, 1)


@given(st.data())
def test_mutated_records_never_raise(isolated, data):
    content = export(input=5)
    nested = [
        table for message in content["messages"] for table in (message, message["info"], *message["parts"])
    ]
    for table in data.draw(st.lists(st.sampled_from([content, content["info"], *nested]), min_size=1)):
        table[data.draw(st.sampled_from(list(table)))] = data.draw(
            st.sampled_from([[{}], {}, None, 1e99, "x"])
        )
    read("opencode", save(isolated / "any", content))
