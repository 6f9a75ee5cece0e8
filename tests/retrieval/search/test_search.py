import os
from pathlib import Path

import pytest

from tests.user import tree, write


def found(user, *arguments):
    return [hit["id"] for hit in user.recall("search", "--json", *arguments).data["results"]]


def test_pages_and_notes_are_found_with_text_and_reason(user):
    user.page()
    write(user.vault / "src" / "ops.md", "# Ops\n\nOther things.\nWe rebalanced the cluster in May.")
    page, note = user.recall("search", "rebalancing", "consumers", "--json").data["results"]
    assert (page["id"], page["kind"], note["id"], note["kind"]) == (
        "kafka-rebalance",
        "page",
        "src/ops",
        "note",
    )
    assert note["text"] == "We rebalanced the cluster in May." and "consumers" in page["why"]


@pytest.mark.parametrize(
    "query", ["缓存", "存", "キャッシュ", "캐시", "getUser", "user", "tieng viet", "🎉", "CAFÉ"]
)
def test_any_script(user, query):
    write(user.vault / "a.md", "清除缓存后调用getUser失败。キャッシュが壊れた 캐시가 Tiếng Việt café 🎉")
    write(user.vault / "b.md", "nothing")
    assert found(user, query) == ["a"]


@pytest.mark.parametrize(
    "query", ['"kafka', "kafka AND (", "NEAR(kafka", "title:kafka*", "'; DROP kafka; --"]
)
def test_operators_are_just_text(user, query):
    user.page()
    assert found(user, query) == ["kafka-rebalance"]


def test_literal_mode_finds_substrings_only(user):
    write(user.vault / "a.md", "set Max.Poll%_records")
    write(user.vault / "b.md", "max poll records")
    assert found(user, "--literal", "x.poll%_r") == ["a"]


def test_scope_and_status(user):
    user.page("theirs", project="example.com/acme/api")
    user.page("retired", status="deprecated")
    user.page("draft", status="draft")
    assert found(user, "kafka") == found(user, "--literal", "kafka") == ["draft", "retired"]
    assert sorted(found(user, "kafka", "--all-projects", "--current")) == ["draft", "theirs"]
    assert user.recall("list", "--minimal").out.count("\n") == 2


def test_reading_never_writes_into_a_folder_of_notes(user):
    notes = write(user.home / "notes" / "index.md", "wombat").parent
    before = tree(notes)
    assert found(user, "wombat", "--vault", notes) == ["index"]
    user.recall("init", notes)
    user.recall("doctor")
    assert tree(notes) == before


def test_links_count_but_hidden_files_other_kinds_and_loops_do_not(user):
    outside = user.home / "outside"
    (user.vault / "file.md").symlink_to(write(outside / "one.md", "wombat"))
    (user.vault / "folder").symlink_to(write(outside / "more" / "two.md", "wombat").parent)
    (user.vault / "key.md").symlink_to(write(outside / "id_rsa", "wombat"))
    (user.vault / "loop").symlink_to(user.vault)
    (user.vault / "dangling.md").symlink_to(outside / "gone.md")
    os.mkfifo(user.vault / "pipe.md")
    for name in (".hidden.md", ".git/a.md", "plain.txt"):
        write(user.vault / name, "wombat")
    assert sorted(found(user, "wombat")) == ["file", "folder/two"]


@pytest.mark.parametrize("damage", [lambda data: data[: len(data) // 2], lambda data: b"junk" * 999])
def test_a_damaged_index_is_rebuilt_with_the_same_results(user, damage):
    user.page()
    before = user.recall("search", "kafka", "--json").data
    index = Path(user.storage.vault_cache(str(user.vault)), "catalog.db")
    index.write_bytes(damage(index.read_bytes()))
    assert user.recall("search", "kafka", "--json").data == before


def test_show_takes_an_id_a_path_or_a_prefix(user):
    user.page("kafka-one", body="Escape \x1b[2J here")
    user.page("kafka-two")
    for name in ("kafka-one", "concepts/kafka-one.md", "KAFKA-O"):
        assert "Escape \ufffd[2J here" in user.recall("show", name).out
    assert "kafka-two" in user.recall("show", "kafka", code=2).err
    assert "recall search" in user.recall("show", "../../etc/passwd", code=3).err
