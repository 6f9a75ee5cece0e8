import json

from hypothesis import given
from hypothesis import strategies as st

from recall.adapters._base.reading import Tally
from recall.adapters._pi.reader import READER
from tests.adapters.reading import SAMPLES, find, read

HEADLESS, INTERACTIVE = sorted((SAMPLES / "pi").glob("*.jsonl"))


def entries(path):
    return list(map(json.loads, path.read_text().splitlines()))


def keys_and_session(path, lines):
    path.write_text("\n".join(map(json.dumps, lines)))
    chats = read("pi", path)
    return [record.key for record in chats[0].records], chats[0].session


def test_tools_and_usage():
    tally = Tally()
    [chat] = read("pi", HEADLESS, tally)
    assert READER.recognises("", HEADLESS.read_bytes())
    assert (chat.session.folder, tally.skipped) == ("/home/dev/proj", 0)
    assert [(tool.action, tool.outcome, bool(tool.text)) for tool in chat.of("tool")] == [
        ("run", "failed", True),
        ("read", "ok", False),
        ("read", "failed", True),
        ("edit", "ok", False),
        ("edit", "ok", False),
        ("run", "refused", True),
        ("", "ok", False),
    ]
    assert "[recall]" not in chat.of("tool")[0].text
    assert [(usage.model, usage.input_tokens) for usage in chat.of("usage")] == [("m1", 100)] * 6


def test_every_branch_is_read_without_skill_text_or_shell_escapes():
    [chat] = read("pi", INTERACTIVE)
    assert chat.prompts[3:] == ["ports", "Install with yarn", "No, we use pnpm here"]
    assert [len(chat.of(kind)) for kind in ("prompt", "tool", "compaction", "usage")] == [6, 3, 1, 9]


def test_keys_survive_forks_and_migration(isolated):
    header, *rest = entries(INTERACTIVE)
    keys, _ = keys_and_session(isolated / "a", [header, *rest])
    assert len(set(keys)) == len(keys)
    fork = {**header, "id": "new", "parentSession": str(INTERACTIVE)}
    first_format = [{k: v for k, v in entry.items() if k not in ("id", "parentId")} for entry in rest]
    copied, session = keys_and_session(isolated / "b", [fork, *first_format])
    assert (copied, session.forked_from) == (keys, header["id"])


def test_attachments_commands_and_aborts(isolated):
    messages = [
        {"role": "user", "content": "/them"},
        {"role": "user", "content": '<file name="/a.py">\nx = 1\n</file>\nExplain'},
        {"role": "assistant", "content": [{"type": "toolCall", "name": "bash"}], "stopReason": "aborted"},
    ]
    keys_and_session(isolated / "a", [{"type": "message", "message": message} for message in messages])
    [chat] = read("pi", isolated / "a")
    assert (chat.prompts, len(chat.of("interrupt")), chat.of("tool")[0].outcome) == (["Explain"], 1, "")


def test_places(isolated, monkeypatch):
    monkeypatch.setenv("PI_CODING_AGENT_DIR", str(isolated / "agent"))
    monkeypatch.setenv("PI_CODING_AGENT_SESSION_DIR", str(isolated / "flat"))
    folders = ("agent/sessions/--src--", "flat", "mine", "project/.pi/logs")
    paths = [isolated / folder / "1_a.jsonl" for folder in folders]
    for path in paths:
        path.parent.mkdir(parents=True)
        path.touch()
    (isolated / "agent/settings.json").write_text('{"sessionDir": "~/mine"}')
    (isolated / "project/.pi/settings.json").write_text('{"sessionDir": ".pi/logs"}')
    assert find("pi", isolated / "project") == list(map(str, paths))


@given(st.data())
def test_mutated_records_never_raise(isolated, data):
    lines = entries(INTERACTIVE)
    tables = lines + [line["message"] for line in lines if "message" in line]
    for table in data.draw(st.lists(st.sampled_from(tables), min_size=10)):
        table[data.draw(st.sampled_from(list(table)))] = data.draw(st.sampled_from([[7], {}, None, "\ud800"]))
    (isolated / "a").write_text("\n".join(map(json.dumps, lines)))
    read("pi", isolated / "a")
