import contextlib
import hashlib
import json
import os
import shutil
import sqlite3
import zipfile
from pathlib import Path

import pytest

from recall.core._lean import fileio
from recall.vault._mined import docs_store
from recall.vault._pages import bundle
from recall.vault._write.change import Change, changing
from tests.extraction.transcripts import Transcript, hits, stored_bytes
from tests.user import page_text, tree, write


def back_up(user, *flags):
    return Path(user.recall("backup", "--out", user.home / "safe", "--json", *flags).data["path"])


def lose_everything(user):
    for folder in user.storage.folders():
        shutil.rmtree(folder, ignore_errors=True)


def files(folder):
    return {name: entry for name, entry in tree(folder).items() if entry[1] is not None}


def test_everything_survives_a_round_trip(user):
    user.page()
    user.arm()
    write(user.vault / ".recall/kept.bin", bytes(range(256)))
    write(user.vault / "notes/é.md", "one\r\ntwo\r\n")
    user.recall("config", "set", "history.max_age_days", "900")
    Transcript(user).prompt("the xylocarp plan")
    user.recall("index")
    before = files(user.vault)
    write(user.vault / ".git/HEAD", "x")
    backup = back_up(user)
    assert backup.stat().st_mode & 0o777 == 0o600
    lose_everything(user)
    shutil.rmtree(user.home / ".claude")
    user.recall("backup", "--restore", backup)
    assert files(user.vault) == before and hits(user, "xylocarp")
    assert "900" in Path(user.storage.config_file).read_text(encoding="utf-8")
    assert user.act("git push --force").decision


def test_what_is_replaced_is_saved_first_and_newer_pages_stay(user):
    page = user.page()
    old, backup = page.read_text(), back_up(user)
    page.write_text("edited")
    user.page("newer")
    done = user.recall("backup", "--restore", backup, "--json").data
    assert page.read_text() == old and done["kept"] == ["concepts/newer.md"]
    user.recall("backup", "--restore", done["saved"])
    assert page.read_text() == "edited"


def test_a_forgotten_session_stays_forgotten_also_in_forks(user):
    session = Transcript(user).prompt("the xylocarp plan")
    session.fork(user).prompt("a wombat of its own")
    user.recall("index")
    backup = back_up(user)
    user.recall("sessions", "forget", session.id[:8])
    shutil.rmtree(Path(user.storage.history, "archive"))
    user.recall("backup", "--restore", backup)
    assert b"ylocarp" not in stored_bytes(user) and hits(user, "wombat")


def test_an_agent_restores_no_config_or_guards_and_replaces_nothing(user, monkeypatch):
    user.arm()
    user.recall("config", "set", "history.max_age_days", "900")
    backup = back_up(user)
    lose_everything(user)
    monkeypatch.setenv("RECALL_WRAP", "claude")
    assert "Only a person" in user.recall("backup", "--restore", backup).out
    assert not os.path.exists(user.storage.config_file) and not os.path.exists(user.storage.arming)
    write(user.vault / "concepts/no-force.md", "edited")
    user.recall("backup", "--restore", backup, code=5)


def test_max_removes_only_this_vaults_own_backups(user):
    write(user.home / "other/a.md", "a")
    other = back_up(user, "--vault", user.home / "other")
    first, second = back_up(user), back_up(user)
    lookalike = write(
        first.with_name(first.name.replace("Z.zip", "")[:-22] + "20000101T000000.000000Z.zip"), "x"
    )
    third = back_up(user, "--max", 2)
    assert set(first.parent.iterdir()) == {other, second, third, lookalike}
    user.recall("backup", "--out", third, code=5)
    user.recall("backup", "--out", user.vault / "b.zip", code=2)


@pytest.mark.parametrize(
    "name", ["vault/../out.md", "/out.md", "vault/.git/config", "history/x", "vault/z.md"]
)
def test_a_bad_archive_restores_nothing(user, name):
    members = {"guards.json": b"[]", "vault/a.md": b"a", name: b"b"}
    digests = {key: hashlib.sha256(value).hexdigest() for key, value in members.items()}
    with zipfile.ZipFile(user.home / "bad.zip", "w") as archive:
        for key, value in members.items():
            archive.writestr(key, b"altered" if key == "vault/z.md" else value)
        archive.writestr("manifest.json", json.dumps({"version": 1, "vault": "", "files": digests}))
    user.recall("backup", "--restore", user.home / "bad.zip", "--to", user.home / "new", code=2)
    assert not (user.home / "new").exists()


def test_a_cut_archive_and_a_link_out_are_refused(user):
    user.page()
    backup = back_up(user)
    user.recall("backup", "--restore", write(user.home / "cut.zip", backup.read_bytes()[:-30]), code=2)
    (user.home / "new").mkdir()
    (user.home / "new/concepts").symlink_to(user.home / "bin")
    user.recall("backup", "--restore", backup, "--to", user.home / "new", code=5)
    assert not list((user.home / "bin").iterdir())


def test_repair_mends_the_index_and_keeps_what_a_person_wrote(user):
    page = user.page()
    broken = write(user.vault / "concepts/bad.md", "---\ntype: [\n---\n")
    mine = "Read [this](old.md) first.\n\n# Concepts\n\n* [Site](https://example.com/a.md) - mine\n"
    index = write(user.vault / "index.md", bundle.EMPTY_INDEX + mine + "* [Gone](concepts/gone.md) - x\n")
    before = tree(user.vault)
    assert user.recall("repair", "--dry-run", "--json").data["index_dropped"] == ["concepts/gone.md"]
    assert tree(user.vault) == before
    assert "Only you can mend:\n  concepts/bad.md" in user.recall("repair").out
    text = index.read_text()
    assert all(line in text for line in mine.splitlines()) and page.name in text and "Gone" not in text
    assert broken.read_bytes() == before["concepts/bad.md"][1]
    assert user.recall("repair", "--json").data["diff"] == ""


def test_repair_finishes_a_change_and_replaces_broken_caches(user, monkeypatch):
    Transcript(user).prompt("xylocarp")
    user.recall("index")
    with changing(user.storage, str(user.vault)) as change, monkeypatch.context() as patch:
        patch.setattr(Change, "finish", lambda self: None)
        change.write("concepts/kafka.md", page_text())
        change.commit()
    cache = Path(user.storage.vault_cache(str(user.vault)))
    caches = [cache / "catalog.db", cache / "compiled", Path(user.storage.history_index)]
    for path in caches:
        write(path, "junk")
    assert user.recall("repair", "--dry-run", "--json").data["interrupted_change"]
    assert not (user.vault / "concepts/kafka.md").exists() and caches[0].read_bytes() == b"junk"
    user.recall("repair")
    assert all(fileio.read_bytes(str(path)) not in (None, b"junk") for path in caches)
    assert (user.vault / "concepts/kafka.md").exists() and not (user.vault / "index.md").exists()
    assert hits(user, "xylocarp")


def test_repair_sets_a_damaged_intent_aside(user):
    write(Path(user.storage.vault_state(str(user.vault)), "intent.json"), "{")
    assert "intent.json.damaged" in user.recall("repair").out
    back_up(user)


def test_a_person_gets_the_mined_paths_back(user, monkeypatch):
    write(user.project / "README.md", "A wombat.")
    user.recall("mine")
    backup = back_up(user)
    lose_everything(user)
    with monkeypatch.context() as inside:
        inside.setenv("RECALL_WRAP", "claude")
        assert user.recall("backup", "--restore", backup, "--json").data["mined"] == 0
    assert "mined paths of 1 project" in user.recall("backup", "--restore", backup).out
    assert hits(user, "wombat")


def test_repair_rebuilds_mined_docs(user):
    write(user.project / "README.md", "A wombat.")
    user.recall("mine")
    with contextlib.closing(sqlite3.connect(docs_store.store_path(user.scope()))) as store, store:
        store.execute("DELETE FROM words")
    assert "mined docs" in user.recall("repair", "--dry-run").out and not hits(user, "wombat")
    user.recall("repair")
    assert hits(user, "wombat")
    (record,) = Path(user.storage.mined).iterdir()
    record.write_text("{")
    assert f"{record} is damaged" in user.recall("repair").out
