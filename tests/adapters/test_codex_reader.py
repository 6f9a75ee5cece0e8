import json
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from recall.adapters._base.reading import Tally
from recall.adapters._codex.reader import READER, _zstd
from recall.core._lean.errors import InvalidInput
from tests.adapters.reading import SAMPLES, find, read

OWN = SAMPLES / "codex"


def meta(thread, **more):
    return {"type": "session_meta", "payload": {"id": thread, "cwd": "/p", **more}}


def event(kind, **more):
    return {"type": "event_msg", "payload": {"type": kind, **more}}


def called(name, arguments, output, call_id="c"):
    call = {"type": "function_call", "name": name, "arguments": json.dumps(arguments)}
    items = [call, {"type": "function_call_output", "output": output}]
    return [{"type": "response_item", "payload": {"call_id": call_id, **item}} for item in items]


def counted(total):
    last = {"input_tokens": 10, "cached_input_tokens": 4, "output_tokens": 2}
    return event("token_count", info={"total_token_usage": {"total_tokens": total}, "last_token_usage": last})


def rollout(home, *lines):
    (home / "any").write_text("\n".join(map(json.dumps, lines)) + "\n")
    return read("codex", home / "any")[0]


def calls(found):
    return [(r.command or r.files or r.tool, r.outcome) for r in found.of("tool")]


def test_a_session_in_code_mode():
    tally = Tally()
    [found] = read("codex", OWN / "interactive.jsonl", tally)
    assert (found.session.id[:13], found.session.folder) == ("01a2ab1d-0039", "/home/dev/shop")
    assert found.prompts == [
        "The tests fail, please fix them.",
        "No, use $recall first and always ask before you change settings.py.",
        "Now update the changelog.",
        "Which port did we settle on?",
    ]
    assert calls(found) == [
        ("python3 -B check.py", "failed"),
        ("echo reset-db", "refused"),
        (("/home/dev/shop/settings.py",), "ok"),
        ("python3 -B check.py", "ok"),
        ("test database", "ok"),
    ]
    assert [r.text for r in found.of("tool")[2:]] == ["", "3 passed\n", ""]
    assert [len(found.of(kind)) for kind in ("reply", "usage", "compaction", "interrupt")] == [4, 9, 1, 1]
    assert (len({r.key for r in found.records}), tally.skipped) == (len(found.records), 0)


def test_a_headless_session():
    [found] = read("codex", OWN / "headless.jsonl")
    assert found.prompts == ["Run the tests and fix what fails.", "Try again."]
    assert [outcome for _, outcome in calls(found)] == ["failed", "ok", "refused", "ok"]
    first = found.of("usage")[0]
    assert (first.model, first.input_tokens, first.cache_read_tokens) == ("gpt-5.5", 550, 550)


def test_a_fork_counts_only_its_own_tokens(isolated):
    [found] = read("codex", OWN / "fork.jsonl")
    assert (found.session.forked_from[:13], len(found.of("usage"))) == ("01a2ab1d-0039", 1)
    assert not rollout(isolated, meta("b", history_base={"end_byte_offset": 9}), counted(99)).records


def test_legacy_forks_share_keys_only_for_what_they_copied(isolated):
    turn = [event("user_message", message="go"), event("agent_message", message="done")]
    history = [*turn, counted(12), counted(12), *turn, counted(24)]
    first = rollout(isolated, meta("a"), *history)
    fork = rollout(isolated, meta("b"), meta("a"), *history, *turn)
    unrelated = rollout(isolated, meta("c"), *history)
    keys = {r.key for r in first.records}
    assert [(r.input_tokens, r.output_tokens) for r in first.of("usage")] == [(6, 2), (6, 2)]
    assert [r.key in keys for r in fork.records] == [True] * 6 + [False] * 2
    assert (len(keys), fork.session.id, fork.session.forked_from) == (6, "b", "a")
    assert keys.isdisjoint(r.key for r in unrelated.records)


def test_a_subagent_gives_neither_prompts_nor_its_parents_history(isolated):
    lines = [
        meta("sub", session_id="top", source={"subagent": "review"}, subagent_history_start_ordinal=3),
        meta("top"),
        event("agent_message", message="copied"),
        event("user_message", message="review it"),
        event("agent_message", message="fine"),
    ]
    found = rollout(isolated, *({**line, "ordinal": n} for n, line in enumerate(lines)))
    assert (found.session.id, found.session.part, [r.text for r in found.records]) == ("top", "sub", ["fine"])


def test_wrappers_and_injected_text(isolated):
    texts = ["# Context from my IDE setup:\nx\n## My request for Codex:\nwhy?\n", "<hook_prompt>go on"]
    assert rollout(isolated, meta("a"), *(event("user_message", message=t) for t in texts)).prompts == [
        "why?"
    ]


@pytest.mark.parametrize(
    ("output", "text", "outcome"),
    [
        ('{"output":"no","metadata":{"exit_code":2}}', "no", "failed"),
        ("Exit code: 0\nWall time: 1 seconds\nOutput:\nerror: fine", "error: fine", "ok"),
        ("built", "built", "ok"),
        ("exec command rejected by user", "exec command rejected by user", "refused"),
    ],
)
def test_legacy_outputs(isolated, output, text, outcome):
    [call] = rollout(
        isolated, meta("a"), *called("shell", {"command": ["sh", "-lc", "make"]}, output)
    ).records
    assert (call.command, call.text, call.outcome) == ("make", text, outcome)


def test_a_polled_command_is_one_call(isolated):
    [call] = rollout(
        isolated,
        meta("a"),
        *called("exec_command", {"cmd": "make"}, "Process running with session ID 7\nOutput:\none\n"),
        *called("write_stdin", {"session_id": 7}, "Process exited with code 2\nOutput:\ntwo", "poll"),
        event("exec_command_end", call_id="c", command=["make"], exit_code=2),
    ).records
    assert (call.command, call.text, call.outcome) == ("make", "one\ntwo", "failed")


def test_plans_patches_and_scripts_without_events(isolated):
    script = 'tools.update_plan({plan:[{step:"b",status:"pending"}]}); tools.exec_command({cmd:"ls"})'
    found = rollout(
        isolated,
        meta("a"),
        *called("update_plan", {"plan": [{"step": "a", "status": "completed"}]}, "Plan updated"),
        *called("shell", {"command": ["apply_patch", "*** Begin Patch\n*** Add File: x\n+"]}, "Done"),
        *called("exec", {"input": script}, 'Script completed\nOutput:\n{"exit_code":1,"output":"no"}'),
    )
    assert calls(found) == [("[x] a", "ok"), (("x",), "ok"), ("[ ] b", "ok"), ("ls", "failed")]


def test_the_first_format_has_bare_items(isolated):
    turns = [("user", "<environment_context><cwd>/old</cwd>"), ("user", "hi"), ("assistant", "hello")]
    items = ({"type": "message", "role": role, "content": [{"text": text}]} for role, text in turns)
    found = rollout(
        isolated, {"id": "a", "timestamp": "2025-08-01T00:00:00Z"}, {"record_type": "state"}, *items
    )
    assert [(r.kind, r.text) for r in found.records] == [("prompt", "hi"), ("reply", "hello")]
    assert found.session.folder == "/old"
    assert READER.recognises("any", (isolated / "any").read_bytes())


def test_compressed_files(isolated):
    try:
        data = _zstd().compress((OWN / "fork.jsonl").read_bytes())
    except InvalidInput:
        pytest.skip("no zstd module")
    (isolated / "any").write_bytes(data)
    assert READER.recognises(str(isolated / "any"), data)
    assert read("codex", isolated / "any")[0].prompts == ["Could the port come from the environment?"]
    (isolated / "any").write_bytes(data[:4] + b"\xff" * 40)
    with pytest.raises(InvalidInput, match="damaged"):
        read("codex", isolated / "any")


def test_without_zstd_the_error_says_what_to_install(isolated, monkeypatch):
    for name in ("compression.zstd", "zstandard"):
        monkeypatch.setitem(sys.modules, name, None)
    (isolated / "any").write_bytes(b"\x28\xb5\x2f\xfd")
    with pytest.raises(InvalidInput, match="install `zstandard`"):
        read("codex", isolated / "any")


def test_places_and_recognition(isolated, monkeypatch):
    usual = isolated / ".codex/sessions/2026/01/02/rollout-a.jsonl"
    moved = isolated / "moved/archived_sessions/rollout-b.jsonl.zst"
    for path in (usual, moved):
        path.parent.mkdir(parents=True)
        path.touch()
    assert find("codex") == [str(usual)]
    monkeypatch.setenv("CODEX_HOME", str(isolated / "moved"))
    assert find("codex") == [str(moved)]
    assert READER.recognises("any", (OWN / "fork.jsonl").read_bytes()[:300])
    assert not READER.recognises("any", b'{"type":"session","id":"a","timestamp":"2026-01-01"}\n')


@given(name=st.sampled_from(sorted(OWN.iterdir())), random=st.randoms(use_true_random=True))
def test_mutated_records_never_raise(isolated, name, random):
    def spoil(pairs):
        odd = [None, -1, "", "\ud800", [{}], {"type": []}]
        return {key: random.choice(odd) if random.random() < 0.1 else value for key, value in pairs}

    found = rollout(
        isolated, *(json.loads(x, object_pairs_hook=spoil) for x in name.read_text().splitlines())
    )
    assert found.session.id
    assert all(r.key.startswith("codex:") and isinstance(r.text, str) for r in found.records)


@pytest.mark.parametrize("name", ["headless", "interactive"])
def test_a_rollout_that_is_read_while_it_grows_gives_no_record_that_later_goes(isolated, name):
    lines = [json.loads(line) for line in (OWN / f"{name}.jsonl").read_bytes().splitlines()]
    keys = [
        {record.key for record in rollout(isolated, *lines[:end]).records} for end in range(1, len(lines) + 1)
    ]
    assert keys[-1] and all(earlier <= keys[-1] for earlier in keys)


def test_a_header_that_repeats_the_command_does_not_hide_how_it_ended(isolated):
    header = "Command: /bin/zsh -lc 'make\necho exited with code 0'\nChunk ID: 5f\nWall time: 1.0 seconds\n"
    lines = [
        *called(
            "exec_command", {"cmd": "make"}, f"{header}Process running with session ID 7\nOutput:\none\n"
        ),
        *called(
            "write_stdin", {"session_id": 7}, f"{header}Process exited with code 2\nOutput:\ntwo", "poll"
        ),
    ]
    [call] = rollout(isolated, meta("a"), *lines).records
    assert (call.command, call.text, call.outcome) == ("make", "one\ntwo", "failed")
