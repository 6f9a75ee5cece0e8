import json
import os

import pytest
from hypothesis import given
from hypothesis import strategies as st

from recall.core._lean import fileio, hook_log, quick_json
from recall.core._lean.errors import Precondition
from recall.core._lean.paths import Home
from recall.core._lean.shelf import Damaged, Shelf, pack

VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False) | st.text(),
    lambda inner: st.lists(inner, max_size=4) | st.dictionaries(st.text(), inner, max_size=4),
    max_leaves=12,
)


@given(VALUES)
def test_quick_json_agrees_with_the_standard_library(value):
    assert json.loads(quick_json.dumps(value)) == value
    assert quick_json.loads(json.dumps(value, ensure_ascii=False).encode()) == value


@pytest.mark.parametrize("junk", [b"", b"{", b'{"a":1} x', b"\xff\xfe", b"[" * 200_000, b'"\\u12'])
def test_quick_json_refuses_junk_with_a_value_error(junk):
    with pytest.raises(ValueError):
        quick_json.loads(junk)


@given(st.dictionaries(st.text(), VALUES, max_size=20))
def test_shelf_gives_back_what_was_packed(items):
    shelf = Shelf(pack(items, {"\0large": [1] * 99}))
    assert {key: shelf.get(key) for key in items} == items
    assert (shelf.get("\0large"), shelf.get("\0absent")) == ([1] * 99, None)


@given(st.data())
def test_a_damaged_shelf_never_gives_a_wrong_value(data):
    items = {f"key {number}": number for number in range(12)}
    packed = bytearray(pack(items, {}))
    packed[data.draw(st.integers(0, len(packed) - 1))] ^= data.draw(st.integers(1, 255))
    with pytest.raises(Damaged):
        Shelf(bytes(packed)).verify()


def test_atomic_write_keeps_symlink_and_mode(tmp_path):
    real, link = tmp_path / "real", tmp_path / "link"
    real.write_bytes(b"old")
    real.chmod(0o640)
    link.symlink_to(real)
    fileio.write_atomic(str(link), b"new")
    assert (link.is_symlink(), real.read_bytes(), real.stat().st_mode & 0o777) == (True, b"new", 0o640)


def test_a_record_from_a_newer_recall_is_refused(tmp_path):
    path = str(tmp_path / "record.json")
    fileio.write_record(path, 2, {})
    with pytest.raises(Precondition, match="newer recall"):
        fileio.read_record(path, 1)


def test_log_rotates_stays_private_and_keeps_the_newest(monkeypatch):
    monkeypatch.setattr(hook_log, "_ROTATE_AT", 500)
    home = Home.find()
    for number in range(200):
        hook_log.append(home, {"number": number})
    numbers = [entry["number"] for entry in hook_log.entries(home)]
    assert numbers == list(range(numbers[0], 200)) and 20 < len(numbers) < 50
    folder = os.path.dirname(home.hook_log)
    assert {entry.stat().st_mode & 0o777 for entry in os.scandir(folder)} == {0o600}
    assert os.stat(home.state).st_mode & 0o777 == 0o700


@pytest.mark.parametrize(
    ("platform", "folders"),
    [
        ("linux", [".config", "moved", ".local/state", ".cache"]),
        ("darwin", ["Library/Application Support", "moved", "Library/Application Support", "Library/Caches"]),
    ],
)
def test_the_folders_are_the_platforms_unless_a_variable_moves_one(isolated, monkeypatch, platform, folders):
    monkeypatch.setattr("sys.platform", platform)
    monkeypatch.setenv("XDG_DATA_HOME", str(isolated / "moved"))
    monkeypatch.setenv("XDG_CACHE_HOME", "relative, so ignored")
    assert Home.find().folders() == [str(isolated / folder / "recall") for folder in folders]
