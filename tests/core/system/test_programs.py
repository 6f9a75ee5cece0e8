import os
import subprocess

import pytest

from recall.core._git import GitFailed, git, git_lines
from recall.core._lean.errors import Precondition
from recall.core._scratch import clear_scratch
from recall.core._system import contained
from tests.user import repository, write


def test_an_answer_holds_both_streams_and_the_status(tmp_path):
    assert contained.ask(["sh", "-c", "cat; echo b >&2; exit 3"], say="a\n") == ("a\nb\n", 3)
    assert contained.ask([str(tmp_path / "missing")]).status == 126


def test_a_server_keeps_its_input_until_it_has_printed_the_awaited_line():
    assert contained.ask(["cat"], say="one\nthe reply\n", until="reply") == ("one\nthe reply\n", None)


def test_a_program_that_closes_its_streams_and_hangs_is_stopped():
    assert contained.ask(["sh", "-c", "exec sleep 60 >&- 2>&-"], timeout=0.1) == ("", None)


def test_git_is_not_led_astray_inside_a_git_hook(tmp_path, monkeypatch):
    repository(tmp_path / "ours")
    monkeypatch.setenv("GIT_DIR", str(tmp_path / "other"))
    monkeypatch.setenv("GIT_INDEX_FILE", str(tmp_path / "index"))
    assert git_lines(str(tmp_path / "ours"), "rev-parse", "--git-path", "index") == [".git/index"]


def test_a_missing_folder_is_not_taken_for_a_missing_git(tmp_path, monkeypatch):
    with pytest.raises(GitFailed, match="gone"):
        git(str(tmp_path / "gone"), "status")
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(Precondition, match="needs git"):
        git(str(tmp_path), "status")
    assert git_lines(str(tmp_path), "status") == []


def test_only_the_scratch_files_of_dead_writers_are_cleared(tmp_path):
    with subprocess.Popen(["true"]) as dead:
        pass
    kept = {f".a.json.{os.getpid()}-ab12cd.tmp", ".a.json.recall.tmp"}
    for name in (*kept, f".a.json.{dead.pid}-ab12cd.tmp"):
        write(tmp_path / "state" / name, "")
    clear_scratch(str(tmp_path / "state"))
    assert set(os.listdir(tmp_path / "state")) == kept
