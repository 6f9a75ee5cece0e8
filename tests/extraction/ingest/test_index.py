import json
import os
import shutil
import signal
import tempfile
from pathlib import Path

import psutil
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from recall.adapters._base.records import Record
from recall.core._lean.paths import Home
from recall.extraction._ingest import loader
from recall.extraction._query import session_list
from recall.extraction._query.filters import Filter
from recall.extraction._store import access, archive
from tests.extraction.transcripts import Transcript, hits, totals
from tests.user import eventually, git, tree, write


def index(user, *arguments, **options):
    return user.recall("index", "--json", "--jobs", "1", *arguments, **options).data


def test_only_what_is_new_is_read_and_a_half_written_line_waits(user):
    session = Transcript(user).prompt("first").run("ls").reply("done")
    before = tree(user.home / ".claude")
    assert (index(user)["read"], index(user)["read"], totals(user)) == (1, 0, [1, 1, 1, 20])
    assert tree(user.home / ".claude") == before
    whole = session.prompt("second").path.read_bytes()
    session.path.write_bytes(whole[:-30])
    assert (index(user)["skipped_records"], totals(user)) == (0, [1, 1, 1, 20])
    session.path.write_bytes(whole + b'{"type": "from the future"}\nnot json\n')
    assert (index(user)["skipped_records"], totals(user)) == (2, [1, 2, 1, 20])


def test_copies_and_forks_count_once(user):
    original = Transcript(user).prompt("the wombat question").run("ls").reply("done")
    fork = original.fork(user).prompt("and then").reply("more")
    original.fork(user)
    index(user)
    index(user, shutil.copy(original.path, user.home / "copy.txt"))
    assert totals(user) == [1, 2, 1, 30]
    assert len(hits(user, "wombat", "--role", "user")) == 1
    listed = user.recall("sessions", "list", "--json").data["sessions"]
    assert (len(listed), listed[0]["id"], listed[0]["fork_of"]) == (2, fork.id, listed[1]["id"])


def test_another_agents_copy_counts_once_but_the_same_question_asked_again_does_not(user):
    answer = (
        "The total is wrong because the discount is applied twice, once in the cart and once at checkout."
    )
    Transcript(user, days_ago=2).prompt("why is the total wrong").reply(answer)
    for name, reply in (("imported", answer), ("asked again", "Let me look.")):
        lines = [{"type": "session", "version": 3, "id": name, "timestamp": "", "cwd": str(user.project)}]
        for role, text in (("user", "why is the total wrong"), ("assistant", reply)):
            message = {
                "role": role,
                "content": [{"type": "text", "text": text}],
                "timestamp": 1.8e12 + len(name),
            }
            lines.append({"type": "message", "id": name + role, "message": message})
        write(
            user.home / f".pi/agent/sessions/--x--/{name}.jsonl",
            "".join(json.dumps(line) + "\n" for line in lines),
        )
    index(user)
    assert totals(user) == [2, 2, 0, 10]


def test_the_archive_outlives_the_transcripts_and_keeps_what_they_drop(user):
    session = Transcript(user).prompt("the wombat question").reply("an answer")
    index(user)
    session.path.write_bytes(b"")
    session.prompt("a later numbat question")
    index(user)
    before = hits(user, "question")
    shutil.rmtree(user.home / ".claude")
    index(user, "--rebuild")
    assert hits(user, "question") == before and totals(user) == [1, 2, 0, 10]
    shown = user.recall("sessions", "show", session.id[:6]).out
    assert shown.index("Agent: an answer") < shown.index("numbat")


@pytest.mark.parametrize("damage", [None, b"", b"junk" * 5000, "half"])
def test_a_lost_or_damaged_index_is_rebuilt_with_the_same_results(user, damage):
    Transcript(user).prompt("wombat").fail("make", "Error: the wombat compiler is missing")
    index(user)
    before, path = hits(user, "wombat"), Path(user.storage.history_index)
    data = path.read_bytes()
    path.unlink() if damage is None else path.write_bytes(
        data[: len(data) // 2] if damage == "half" else damage
    )
    failure = {
        "hook_event_name": "PostToolUseFailure",
        "tool_name": "Bash",
        "tool_input": {"command": "make"},
    }
    assert user.hook(failure | {"error": "Error: the wombat compiler is missing"}) == {}
    assert hits(user, "wombat") == before


def test_a_damaged_archive_file_is_named_and_read_again_from_its_transcript(user):
    Transcript(user).prompt("wombat")
    index(user)
    [path] = Path(user.storage.history, "archive").iterdir()
    path.write_bytes(path.read_bytes()[:-20])
    assert "is damaged" in index(user, "--rebuild", code=4)["problems"][0]
    assert totals(user)[:2] == [1, 1]


@pytest.mark.parametrize("files_done", [1, 30])
@pytest.mark.slow
def test_a_killed_run_leaves_no_worker_and_the_next_finishes_it(user, files_done):
    for number in range(120):
        session = Transcript(user).prompt(f"question {number}")
        session.run("ls", "word " * 2000).reply("answer " * 2000)
    run = user.start("index", "--jobs", "2")
    eventually(lambda: len(list(Path(user.storage.history).glob("archive/*.gz"))) >= files_done)
    workers = psutil.Process(run.pid).children()
    os.kill(run.pid, signal.SIGKILL)
    eventually(lambda: not any(worker.is_running() and worker.status() != "zombie" for worker in workers))
    for other in [user.start("index", "--jobs", "2") for _ in range(2)]:
        assert other.wait(60) == 0
    assert totals(user) == [120, 120, 120, 2400]


def test_a_copy_that_went_another_way_is_merged_in_order(user):
    session = Transcript(user).prompt("one")
    start = session.path.read_bytes()
    session.prompt("two")
    index(user)
    session.path.write_bytes(start)
    session.prompt("three")
    index(user)
    records = user.recall("sessions", "show", session.id, "--json").data["records"]
    assert [record["text"] for record in records] == ["one", "two", "three"]


def test_paths_folders_and_standard_input(user):
    session = Transcript(user).prompt("wombat")
    elsewhere = write(user.home / "saved" / "notes.txt", "no transcript")
    assert "--agent" in user.recall("index", elsewhere, code=2).err
    assert "--agent" in user.recall("index", "-", code=2).err
    assert index(user, elsewhere.parent)["transcripts"] == 0
    assert index(user, "-", "--agent", "claude-code", stdin=session.path.read_text())["read"] == 1
    assert [(hit["session"], hit["message_id"]) for hit in hits(user, "wombat")] == [
        (session.id, session.last_id)
    ]


def test_a_removed_worktree_loses_nothing(user):
    git(user.project, "commit", "--allow-empty", "-m", "Start")
    git(user.project, "worktree", "add", str(tree_path := user.home / "feature"))
    session = Transcript(user, folder=tree_path).prompt("wombat").edit("src/a.py")
    index(user)
    git(user.project, "worktree", "remove", str(tree_path))
    session.prompt("numbat")
    index(user)
    assert hits(user, "numbat") and session.id in user.recall("blame", "src/a.py").out


def test_doctor_fails_when_recent_transcripts_parse_to_nothing_and_gives_the_retention(user):
    write(user.home / ".claude" / "settings.json", '{"cleanupPeriodDays": 7}')
    Transcript(user)
    index(user)
    assert "after 7 days" in user.recall("doctor").out
    for _ in range(5):
        Transcript(user).append('{"kind": "a new format"}\n')
    index(user)
    assert "Claude Code parse to nothing" in user.recall("doctor", code=5).out


KEYS = st.lists(st.integers(1, 8), min_size=1, max_size=6, unique=True)


@settings(max_examples=40)
@given(st.lists(st.tuples(st.sampled_from("abc"), KEYS), min_size=1, max_size=6), st.randoms())
@pytest.mark.slow
def test_whatever_is_saved_and_in_whatever_order_it_is_loaded_each_record_counts_once(saves, chance):
    with tempfile.TemporaryDirectory() as folder:
        home = Home.under(folder)
        for session, keys in saves:
            records = [Record("prompt", key=f"{key:015x}", time=key, text=f"text {key}") for key in keys]
            archive.save(home, archive.Header("claude", session), archive.Draft(home, records))
        results = []
        for _ in range(2):
            names = list(archive.stamps(home))
            with access.writing(home, afresh=True) as database:
                for name in chance.sample(names * 2, 2 * len(names)):
                    loader.load(database, home, name)
                results.append(session_list.listed(database, Filter()))
    assert results[0] == results[1]
    assert sum(session["prompts"] for session in results[0]) == len(
        {key for _, keys in saves for key in keys}
    )


def test_transcripts_that_go_to_the_workers_in_batches_are_all_read(user):
    for number in range(19):  # two to a batch, and one left over
        Transcript(user).prompt(f"task {number}")
    user.recall("index", "--jobs", "2")
    assert totals(user)[:2] == [19, 19]
