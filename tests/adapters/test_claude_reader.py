import json
import os

import pytest
from hypothesis import given
from hypothesis import strategies as st

from recall.adapters._base.reading import Places, Tally
from recall.adapters._claude.reader import READER
from tests.adapters.reading import SAMPLES, find, read

OWN = SAMPLES / "claude"


def said(content, **more):
    return {"type": "user", "message": {"content": content}, **more}


def answered(response, block, tokens=1, **more):
    message = {"id": response, "model": "m", "content": [block], "usage": {"output_tokens": tokens}}
    return {"type": "assistant", "message": message, **more}


def used(name, given, output, is_error=False):
    result = {"type": "tool_result", "tool_use_id": "t", "content": output, "is_error": is_error}
    return [answered("r", {"type": "tool_use", "id": "t", "name": name, "input": given}), said([result])]


def written(home, *entries):
    lines = ({"uuid": f"u{n}", "sessionId": "s", "cwd": "/p", **entry} for n, entry in enumerate(entries))
    (home / "any").write_text("".join(json.dumps(line) + "\n" for line in lines))
    return home / "any"


def test_an_interactive_session():
    tally = Tally()
    [found] = read("claude", OWN / "interactive.jsonl", tally)
    assert found.session.id == "8204cd53-3c8b-4636-a1d3-2302cd1ccf91"
    assert (found.session.folder, found.session.title) == ("/home/dev/shop", "Fix the cart test")
    assert found.prompts == [
        "The cart test fails, please fix it",
        "Now tidy up the folder",
        "No, never delete build/ in this repo",
        "and write that down in NOTES.md",
        "/recall:recall cart",
    ]
    assert [(r.action, r.command or r.files, r.outcome) for r in found.of("tool") if r.action] == [
        ("run", "python3 test_cart.py", "failed"),
        ("read", ("/home/dev/shop/cart.py",), "ok"),
        ("edit", ("/home/dev/shop/cart.py",), "ok"),
        ("run", "python3 test_cart.py", "ok"),
        ("run", "git clean -n", "refused"),
        ("run", "rm -r build", "refused"),
        ("run", "sleep 2; wc -l cart.py", "ok"),
        ("edit", ("/home/dev/shop/NOTES.md",), "ok"),
    ]
    assert "Traceback" in found.of("tool")[0].text
    assert [r.text for r in found.of("tool") if r.action == "read"] == [""]
    assert found.of("reply")[0].text == "I will run the test first."
    assert [
        (r.input_tokens, r.cache_write_tokens, r.cache_read_tokens, r.output_tokens)
        for r in found.of("usage")
    ] == [(100, 20, 300, 40)] * 12
    assert (len(found.of("interrupt")), tally.skipped) == (1, 0)
    assert len({r.key for r in found.records}) == len(found.records)


def test_a_fork_shares_keys_only_for_what_it_copied():
    [first], [fork] = read("claude", OWN / "headless.jsonl"), read("claude", OWN / "fork.jsonl")
    assert first.prompts == ["What does cart.py do?", "Does it handle an empty list?", "Thanks, that is all"]
    assert len(first.of("compaction")) == 1
    known = {r.key for r in first.records}
    assert sorted(r.kind for r in fork.records if r.key not in known) == ["prompt", "reply", "usage"]


def test_a_subagent_belongs_to_its_parent_and_has_no_prompts():
    [found] = read("claude", OWN / "subagent.jsonl")
    assert (found.session.id[:8], found.session.part) == ("44157a48", "a4a5780804c86577b")
    assert (found.prompts, len(found.of("reply")), len(found.of("usage"))) == ([], 1, 2)


def test_interleaved_subagents_count_their_last_usage_once(isolated):
    text = {"type": "text", "text": "hm"}
    turns = [answered(name, text, n, isSidechain=True) for n, name in enumerate("abab")]
    [found] = read("claude", written(isolated, said("go"), said("look", isSidechain=True), *turns))
    assert found.prompts == ["go"]
    assert [(r.output_tokens, r.in_subagent) for r in found.of("usage")] == [(2, True), (3, True)]


def test_an_old_resumed_file_holds_two_sessions(isolated):
    first, second = read("claude", written(isolated, said("a"), said("b", sessionId="next")))
    assert (first.prompts, second.prompts, second.session.forked_from) == (["a"], ["b"], "s")


def test_a_summary_of_another_session_is_no_title(isolated):
    summaries = [{"type": "summary", "summary": f"on {leaf}", "leafUuid": leaf} for leaf in ("u2", "other")]
    assert read("claude", written(isolated, *summaries, said("a")))[0].session.title == "on u2"


@pytest.mark.parametrize(
    ("text", "prompts"),
    [
        ("<ide_selection>x</ide_selection>\nwhy?\n<system-reminder>y</system-reminder>", ["why?"]),
        ("<div> is not closed", ["<div> is not closed"]),
        ("<command-name>/init</command-name><command-args></command-args>", []),
        ("<command-name>/model</command-name><command-args>opus</command-args>", []),
        ("<task-notification>done</task-notification>", []),
    ],
)
def test_only_typed_text_is_a_prompt(isolated, text, prompts):
    assert read("claude", written(isolated, said(text)))[0].prompts == prompts


@pytest.mark.parametrize(
    ("output", "outcome"),
    [
        ("The user doesn't want to proceed with this tool use.", "refused"),
        ("Permission to use Bash with command rm x has been denied.", "refused"),
        ("rm: x: Permission denied", "failed"),
    ],
)
def test_old_refusals_are_told_by_their_text(isolated, output, outcome):
    [found] = read("claude", written(isolated, *used("Bash", {"command": "rm x"}, output, True)))
    assert found.of("tool")[0].outcome == outcome


def test_plans_hold_the_whole_list(isolated):
    entries = [
        *used("TodoWrite", {"todos": [{"content": "a", "status": "pending"}]}, "ok"),
        *used("TaskCreate", {"subject": "b"}, "Task #1 created successfully: b"),
        *used("TaskCreate", {"subject": "c"}, "Task #2 created successfully: c"),
        *used("TaskUpdate", {"taskId": "1", "status": "completed"}, "Updated task #1 status"),
    ]
    plans = [r.command for r in read("claude", written(isolated, *entries))[0].of("tool")]
    assert plans == ["[ ] a", "[ ] b", "[ ] b\n[ ] c", "[x] b\n[ ] c"]


def test_unknown_lines_are_counted_and_an_unanswered_call_is_kept(isolated):
    path, tally = written(isolated, {"type": "new"}, used("Bash", {"command": "ls"}, "")[0]), Tally()
    path.write_text(path.read_text() + 'junk\n{"type": "us')
    [call] = read("claude", path, tally)[0].of("tool")
    assert (call.command, call.outcome, tally.skipped) == ("ls", "", 2)


def test_places_and_retention(isolated, monkeypatch):
    names = [".claude/projects/p/s.jsonl", ".claude/projects/p/s/subagents/agent-a.jsonl"]
    paths = [isolated / name for name in (*names, "moved/projects/p/t.jsonl")]
    for path in paths:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.touch()
    assert find("claude") == list(map(str, paths[:2]))
    assert "after 30 days" in READER.retention(Places(os.environ))
    monkeypatch.setenv("CLAUDE_CONFIG_DIR", str(isolated / "moved"))
    (isolated / "moved/settings.json").write_text('{"cleanupPeriodDays": 7}')
    assert find("claude") == [str(paths[2])]
    assert "after 7 days" in READER.retention(Places(os.environ))


def test_recognises_by_content():
    assert all(READER.recognises("x", path.read_bytes()[:65536]) for path in OWN.iterdir())
    assert READER.recognises("x", b'{"parentUuid":null,"isSidechain":false,"message":{"content":"cut')
    assert not READER.recognises("x", b'{"role":"user","message":{"content":[]}}\n')


@given(random=st.randoms(use_true_random=True), odd=st.sampled_from([None, 7, "", "x", [], [[]], {"a": 1}]))
def test_mutated_records_never_raise(isolated, random, odd):
    def spoil(table):
        return {key: odd if random.random() < 0.1 else value for key, value in table.items()}

    lines = (OWN / "interactive.jsonl").read_text().splitlines()
    for found in read("claude", written(isolated, *(json.loads(line, object_hook=spoil) for line in lines))):
        assert found.session.id
        assert all(isinstance(r.text + r.id + r.command + r.model, str) for r in found.records)
