"""What a person types while Claude Code works, in the shapes that its versions have recorded it in."""

import json

import pytest

from recall.adapters._base.reading import whole_file
from recall.extraction._store import archive, retention
from recall.extraction._store.access import writing
from tests.adapters.reading import read
from tests.adapters.test_dialogs import claude_call, claude_lines
from tests.extraction.transcripts import Transcript, hits, totals
from tests.user import write

WORDS = "also write tests"
OPENING = {"type": "user", "message": {"content": "fix it"}}
REPLY = {"type": "assistant", "message": {"content": "On it."}}
USE, RESULT = claude_call("Read", {"file_path": "a.py"})
ATTACHED = {"type": "attachment", "attachment": {"type": "queued_command", "prompt": WORDS}}


def queue(operation, content=None, **more):
    return {"type": "queue-operation", "operation": operation, "content": content, **more}


def text_of(*lines):
    return "".join(json.dumps(line) + "\n" for line in claude_lines(OPENING, *lines))


def said(tmp_path, *lines):
    write(path := tmp_path / "s.jsonl", text_of(*lines))
    return [(r.form, r.text) for r in read("claude", path)[0].records if r.kind == "prompt"][1:]


def with_note(tool, note):
    use, result = claude_call(tool, {})
    result["message"]["content"].append({"type": "text", "text": note})
    return use, result


TYPED_AHEAD = (USE, queue("enqueue", WORDS), queue("remove"), RESULT, REPLY)


@pytest.mark.parametrize(
    "lines",
    [
        TYPED_AHEAD,
        (queue("enqueue", "also"), queue("popAll", "also"), *TYPED_AHEAD),
        (queue("enqueue", "fix it"), queue("dequeue"), *TYPED_AHEAD),
        (queue("enqueue", WORDS), queue("remove"), USE, RESULT, ATTACHED, REPLY),
        (USE, queue("enqueue", WORDS), queue("remove", WORDS, reason="absorbed"), RESULT, REPLY, ATTACHED),
        (
            queue("enqueue", WORDS),
            queue("dequeue"),
            USE,
            RESULT,
            REPLY,
            OPENING | {"message": {"content": WORDS}},
        ),
    ],
)
def test_a_queued_prompt_is_read_once(tmp_path, lines):
    assert said(tmp_path, *lines) == [("", WORDS)]


@pytest.mark.parametrize("text", ["/mcp", "/model opus", "<task-notification>done", "", None, 3])
def test_what_else_is_queued_is_no_prompt(tmp_path, text):
    assert said(tmp_path, USE, queue("enqueue", text), queue("remove"), RESULT, REPLY) == []


def test_a_queued_prompt_waits_until_it_is_known_that_no_attachment_follows(tmp_path):
    assert said(tmp_path, *TYPED_AHEAD[:-1]) == []


def test_a_prompt_that_was_left_in_the_queue_is_not_taken_for_a_later_one(tmp_path):
    found = said(tmp_path, queue("enqueue", "drop the tables"), OPENING, *TYPED_AHEAD)
    assert found == [("", "fix it"), ("", WORDS)]


@pytest.mark.parametrize("later", ["[Request interrupted by user]", "forget that"])
def test_a_queued_prompt_keeps_its_place_if_the_user_speaks_next(tmp_path, later):
    assert said(tmp_path, *TYPED_AHEAD[:-1], OPENING | {"message": {"content": later}})[0] == ("", WORDS)


def test_words_typed_on_allowing_a_call_are_an_answer(tmp_path):
    assert said(tmp_path, *with_note("Bash", WORDS)) == [("answer", f"> Allow Bash?\n{WORDS}")]


@pytest.mark.parametrize(
    "tool, note",
    [
        ("ToolSearch", "Tool loaded."),
        ("Read", "<system-reminder>Mind the list.</system-reminder>"),
        ("Bash", "[Request interrupted by user for tool use]"),
    ],
)
def test_what_the_program_puts_beside_a_result_is_no_answer(tmp_path, tool, note):
    assert said(tmp_path, *with_note(tool, note)) == []


def test_a_transcript_that_an_earlier_reader_indexed_is_read_again(user):
    write(path := user.home / ".claude/projects/any/s.jsonl", text_of(*TYPED_AHEAD))
    user.recall("index")
    name = archive.Header("claude", "s").name
    archive.drop_records(user.storage, name, lambda record: record.text == WORDS)
    with writing(user.storage) as database:
        database.execute("UPDATE sources SET stamp = ?", [whole_file(str(path))[0].stamp])
    user.recall("index")
    assert totals(user)[1] == 2 and hits(user, "tests", "--all-projects")[0]["text"] == WORDS


def test_a_fork_does_not_bring_them_back_from_a_session_forgotten_before_they_were_read(user):
    text = text_of(*TYPED_AHEAD, *with_note("Bash", "mind the wombat"))
    write(user.home / ".claude/projects/any/s.jsonl", text)
    user.recall("index")
    name = archive.Header("claude", "s").name
    with archive.reading(user.storage, name) as (_, records):
        keys = {record.key for record in records if not (record.kind == "prompt" and record.tool)}
    archive.remove(user.storage, name)
    retention.mark_forgotten(user.storage, retention.session_hash("claude", "s"), keys)
    Transcript(user, "fork").append(text.replace('"s"', '"fork"')).prompt("go on")
    user.recall("index")
    with archive.reading(user.storage, archive.Header("claude", "fork").name) as (_, records):
        assert [record.text for record in records] == ["go on"]
