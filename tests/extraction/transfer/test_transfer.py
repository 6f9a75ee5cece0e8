"""`recall sessions export` and `import`, between two homes."""

import gzip
import json
import os
import shutil
import subprocess
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from recall.adapters._base.records import Record
from recall.extraction._ingest import catching_up
from recall.extraction._query import belonging
from recall.extraction._transfer import lines
from recall.extraction._transfer.receiving import merged
from tests.extraction.transcripts import Transcript, hits, stored_bytes, totals
from tests.user import RECALL, User, tree, write


@pytest.fixture
def on(user, tmp_path, monkeypatch):
    """`on("a")` and `on("b")` move to that machine, and give its user."""
    users = {"a": user}

    def move(name):
        home = users[name].home if name in users else tmp_path.resolve() / name
        monkeypatch.setenv("HOME", str(home))
        users[name] = users.get(name) or User(home)
        monkeypatch.chdir(users[name].project)
        return users[name]

    return move


@pytest.fixture
def file(tmp_path):
    return tmp_path / "history.jsonl.gz"


def export(user, file, *flags):
    user.recall("index")
    return user.recall("sessions", "export", file, "--json", *flags).data


def take(user, file):
    """The counts that are not 0."""
    data = user.recall("sessions", "import", file, "--json").data
    return {name: number for name, number in (data.pop("skipped") | data).items() if number}


def unpacked(file):
    return gzip.decompress(file.read_bytes()).decode()


def archive(user):
    return tree(Path(user.storage.history) / "archive")


def test_history_arrives_redacted_once_and_survives_a_rebuild(on, file):
    session = (
        Transcript(a := on("a")).prompt("why do wombats 挖洞 with DB_PASSWORD=hunter22").edit("src/cart.py")
    )
    session.reply("They dig. " * 5000).fork(a).prompt("and the fork goes on")
    assert export(a, file)["sessions"] == 2
    there = totals(a)
    assert "wombats" in unpacked(file) and "hunter22" not in unpacked(file)
    assert file.stat().st_mode & 0o777 == 0o600

    assert take(b := on("b"), file) == {"added": 2}
    before = archive(b)
    assert take(b, file) == {"unchanged": 2} and archive(b) == before
    b.recall("index", "--rebuild")
    assert totals(b) == there and hits(b, "wombats")[0]["session"] == session.id
    assert b.recall("blame", "src/cart.py", "--json").data["sessions"][0]["session"] == session.id
    export(b, file)
    assert take(on("a"), file) == {"unchanged": 2}


def test_a_session_that_grew_is_updated_and_an_older_export_takes_nothing_back(on, file):
    session = Transcript(a := on("a")).prompt("build it")
    session._answer({"type": "tool_use", "id": "call", "name": "Bash", "input": {"command": "make"}})
    export(a, old := file.with_name("old"))
    session._line("user", [{"type": "tool_result", "tool_use_id": "call", "content": "numbat built"}])
    session.prompt("now ship it")
    export(a, file)
    there = a.recall("sessions", "show", session.id, "--json").data["records"]

    b = on("b")
    assert [take(b, name) for name in (old, file, old)] == [{"added": 1}, {"updated": 1}, {"unchanged": 1}]
    assert b.recall("sessions", "show", session.id, "--json").data["records"] == there
    assert hits(b, "numbat")


@pytest.mark.parametrize("forgetter", ["a", "b"])
def test_forgetting_holds_in_both_directions_and_reaches_forks(on, file, forgetter):
    secret = Transcript(a := on("a")).prompt("the wombat affair")
    secret.fork(a).prompt("a harmless numbat")
    export(a, old := file.with_name("old"))
    take(on("b"), old)
    first = on(forgetter)
    first.recall("sessions", "forget", secret.id)
    assert take(first, old) == {"forgotten": 1, "unchanged": 1}
    export(first, file)
    assert "wombat" not in unpacked(file) and b"wombat" not in stored_bytes(first)

    second = on("b" if forgetter == "a" else "a")
    assert take(second, file) == {"removed": 1, "unchanged": 1}
    assert take(second, old) == {"forgotten": 1, "unchanged": 1}
    second.recall("index", "--rebuild")
    assert b"wombat" not in stored_bytes(second) and hits(second, "numbat")


def test_a_mark_that_gained_keys_elsewhere_reaches_a_fork_here(on, file):
    secret = Transcript(a := on("a")).prompt("the start")
    export(a, file)
    take(b := on("b"), file)
    b.recall("sessions", "forget", secret.id)
    fork = secret.prompt("the wombat affair").fork(a).prompt("a harmless numbat")
    export(on("a"), file)
    assert take(on("b"), file) == {"forgotten": 1, "added": 1}
    on("a").recall("sessions", "forget", secret.id)
    export(a, file)
    take(on("b"), file)
    assert b"wombat" not in stored_bytes(b) and hits(b, "numbat")[0]["session"] == fork.id


def test_exclusions_and_the_age_limit_hold_on_both_sides(on, file):
    a = on("a")
    Transcript(a).prompt("a numbat")
    Transcript(a, days_ago=50).prompt("an old wombat")
    Transcript(a, folder=a.home / "private").prompt("a private wombat")
    assert export(a, file)["sessions"] == 3

    for name in "ba":
        on(name).recall("config", "set", "history.max_age_days", "30")
        on(name).recall("config", "set", "history.exclude", "~/private")
    assert take(b := on("b"), file) == {"added": 1, "excluded": 1, "too_old": 1}
    assert b"wombat" not in stored_bytes(b)
    on("a").recall("sessions", "export", file)
    assert "numbat" in unpacked(file) and "wombat" not in unpacked(file)


def test_filters_pick_whole_sessions(user, file):
    Transcript(user).prompt("here")
    Transcript(user, days_ago=50).prompt("old")
    Transcript(user, folder=user.home / "other").prompt("elsewhere")
    flags = [("--project", "."), ("--since", "7d"), ("--since", "7d", "--project", "."), ("--agent", "pi")]
    assert [export(user, file, *words)["sessions"] for words in flags] == [2, 2, 1, 0]


def test_a_second_vaults_session_does_not_feed_the_default_vault_here(on, file):
    a = on("a")
    Transcript(a, folder=a.home / "hobby").prompt("personal")
    Transcript(a).prompt("work")
    a.recall("init", "--vault", a.home / "work vault")
    export(a, file)
    shutil.rmtree(a.project)
    assert take(b := on("b"), file) == {"added": 2}
    with catching_up.reading(b.storage) as database:
        [part] = belonging.parts_of(database, b.scope())
        assert database.execute("SELECT title FROM parts WHERE part = ?", [part]).fetchone()[0] == "personal"


def test_it_goes_through_a_pipe(on):
    Transcript(a := on("a")).prompt("a wombat")
    a.recall("index")
    data = subprocess.run([RECALL, "sessions", "export", "-"], capture_output=True, check=True).stdout
    b = on("b")
    b.recall("sessions", "import", "-", stdin=gzip.decompress(data).decode())
    assert hits(b, "wombat")


@pytest.fixture
def text(on, file):
    """An export of two sessions, unpacked."""
    for _ in range(2):
        Transcript(on("a")).prompt("a wombat é")
    export(on("a"), file)
    return unpacked(file)


def test_it_is_read_as_editors_save_it_and_redacted_again(on, file, text):
    b, text = on("b"), text.replace("wombat", "API_TOKEN=hunter22").replace("\n", "\r\n\r\n")
    outcomes = [take(b, write(file, text.encode(encoding))) for encoding in ("utf-8-sig", "utf-16")]
    assert outcomes == [{"added": 2}, {"unchanged": 2}] and b"hunter22" not in stored_bytes(b)
    assert take(b, write(file, text.replace('"claude"', '"newcomer"'))) == {"unknown_agent": 2}


def test_a_bad_file_is_refused_whole_with_its_cause(on, file, text, monkeypatch):
    def last(old, new):
        return new.join(text.rsplit(old, 1))

    mark = json.dumps({"type": "forgotten", "session": "../../consent", "keys": []})
    cases = [
        ("", "not written by"),
        (b"\xff\xd8\xff\xe0 a picture", "not written by"),
        ('{"type": "user"}\n', "recall history index"),
        ("[" * 100_000, "not written by"),
        (gzip.compress(text.encode())[:-5], "Copy it again"),
        (last('{"type":"end"}\n', ""), "ends too soon"),
        (text + text, "after its end"),
        (last('"key":"', '"key":"z'), "line 5: a record's key"),
        (last('"time":', '"time":-'), "out of range"),
        (last('"kind":"prompt"', '"kind":7'), "$.kind"),
        (last('"folder":"', '"folder":"\\u0000'), "NUL"),
        (last('{"type":"end"}', mark), "$.session"),
        (gzip.compress(last("wombat", "x" * lines.MOST_LINE).encode(), 1), "larger than 4 MB"),
    ]
    b = on("b")
    for content, cause in cases:
        assert cause in b.recall("sessions", "import", write(file, content), code=2).err
    newer = write(file, text.replace('"version":1', '"version":2', 1))
    assert "Upgrade" in b.recall("sessions", "import", newer, code=5).err
    for limit, cause in (("MOST_SESSION", "a session is over"), ("MOST_FILE", "unpacks to more")):
        monkeypatch.setattr(lines, limit, 50 if limit == "MOST_SESSION" else 400)
        assert cause in b.recall("sessions", "import", write(file, text), code=2).err
    assert not os.path.exists(b.storage.history)


def test_paths_that_cannot_be_meant_are_refused(user, file, monkeypatch):
    notes = write(user.project / "notes.md", "mine")
    for target, code in ((notes, 5), (user.project, 2), (user.project / "no" / "file", 3)):
        user.recall("sessions", "export", target, code=code)
    assert notes.read_text() == "mine"
    user.recall("sessions", "import", file, code=3)
    user.recall("sessions", "import", user.project, code=2)
    monkeypatch.setenv("RECALL_WRAP", "pi")
    assert "Only a person" in user.recall("sessions", "import", file, code=5).err


def test_a_damaged_session_is_reported_and_the_rest_goes(user, file):
    for _ in range(2):
        Transcript(user).prompt("a wombat")
    user.recall("index")
    damaged = next((Path(user.storage.history) / "archive").iterdir())
    damaged.write_bytes(damaged.read_bytes()[:-9])
    data = user.recall("sessions", "export", file, "--json", code=4).data
    assert data["sessions"] == 1 and [damaged.name in problem for problem in data["problems"]] == [True]


def records(lengths):
    return [Record("reply", key=str(key), time=key, text="x" * lengths[key]) for key in sorted(lengths)]


LENGTHS = st.dictionaries(st.integers(0, 8), st.integers(0, 3))


@given(LENGTHS, LENGTHS)
def test_merging_loses_nothing_in_either_order_and_settles(ours, theirs):
    both = records({key: max(ours.get(key, 0), theirs.get(key, 0)) for key in ours | theirs})
    assert merged(records(ours), records(theirs)) == merged(records(theirs), records(ours)) == both
    assert merged(both, records(theirs)) == both
