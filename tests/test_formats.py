"""What a release stored must open in every later one. Each file in formats/ is a frozen home."""

import gzip
import json
from pathlib import Path

import pytest

from tests.extraction.transcripts import Transcript, hits, totals
from tests.user import KAFKA, User, write

HOMES = sorted(Path(__file__).with_name("formats").glob("*.json"))


@pytest.mark.parametrize("stored", HOMES, ids=lambda path: path.stem)
def test_a_stored_home_opens_whole(tmp_path, monkeypatch, stored):
    home = tmp_path.resolve() / "home"
    monkeypatch.setenv("HOME", str(home))
    monkeypatch.setenv("RECALL_HOME", str(home / "store"))
    user = User(home)
    monkeypatch.chdir(user.project)
    for name, text in json.loads(stored.read_bytes()).items():
        data = text.replace("@HOME@", str(home)).encode()
        write(home / name, gzip.compress(data) if name.endswith(".gz") else data)

    assert user.scope().settings["push.max_pages"] == 2
    assert user.recall("show", "sessions-live-in-redis", "--json").data["superseded_by"]
    assert KAFKA["description"] in user.prompt().context and user.act("git push --force").decision == "deny"
    assert {item["kind"] for item in user.recall("review", "--json").data["items"]} == {"proposal", "report"}

    Transcript(user, "gone").prompt("a numbat")
    user.recall("index")
    assert totals(user) == [1, 1, 1, 20] and hits(user, "wombat") and not hits(user, "numbat")

    user.recall("uninstall", "--all")
    left = {path.name: path.read_bytes() for path in (home / ".codex").iterdir()}
    assert left == {"config.toml": b'model = "any"\n'}
