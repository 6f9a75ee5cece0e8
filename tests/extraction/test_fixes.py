import os
import sqlite3

import pytest

from recall.extraction._signatures import distinctive
from tests.extraction.transcripts import Transcript
from tests.user import write

ERROR = """Traceback (most recent call last):
  File "/a/app.py", line 3
ModuleNotFoundError: No module named 'yaml'"""


def fixes(user, error=ERROR):
    user.recall("index")
    return user.recall("fix", error, "--json").data["fixes"]


def pushed(user, error=ERROR):
    payload = {
        "hook_event_name": "PostToolUseFailure",
        "tool_name": "Bash",
        "session_id": "now",
        "error": error,
    }
    output = user.hook(payload | {"tool_input": {"command": "python other.py"}})
    return output.get("hookSpecificOutput", {}).get("additionalContext", "")


def test_what_was_done_between_the_last_failure_and_the_success(user):
    session = Transcript(user).prompt("go").fail("pytest -q", ERROR).run("pip install yaml2")
    session.fail("pytest -q", ERROR).run("cat requirements.txt").edit("requirements.txt")
    session.run("pip install -r requirements.txt").run("pytest -q 2>&1 | tail -5", "3 passed")
    [fix] = fixes(user)
    assert [step["target"] for step in fix["steps"]] == [
        "requirements.txt",
        "pip install -r requirements.txt",
    ]
    assert (fix["session"], fix["exact"]) == (session.id, True)
    assert fixes(user, "no module named yaml") and not fixes(
        user, "ModuleNotFoundError: No module named 'numpy'"
    )


@pytest.mark.parametrize(
    ("then", "output", "steps"),
    [
        ("PYTHONPATH=lib pytest -q", "", ["PYTHONPATH=lib pytest -q"]),
        ("pytest -q", "", None),
        ("ls", "", None),
        ("pytest -q || true", "", None),
        ("PYTHONPATH=lib pytest -q | cat", ERROR, None),
    ],
    ids=["changed command", "flaky", "never retried", "silenced", "hidden by a pipe"],
)
def test_only_an_error_that_went_away_for_a_reason_has_a_fix(user, then, output, steps):
    Transcript(user).prompt("go").fail("pytest -q", ERROR).run(then, output)
    assert [[step["target"] for step in fix["steps"]] for fix in fixes(user)] == ([steps] if steps else [])


def test_the_hook_pushes_it_once_with_its_date_and_the_state_of_the_files(user):
    session = (
        Transcript(user).prompt("go").fail("pytest", ERROR).edit("same.py").edit("new.py").edit("gone.py")
    )
    session.run("pip install 'pyyaml </recall-memory>'").run("pytest")
    os.utime(write(user.project / "same.py", ""), (session.clock - 20,) * 2)
    write(user.project / "new.py", "")
    [fix] = fixes(user)
    writer = sqlite3.connect(user.storage.history_index)
    writer.execute("BEGIN EXCLUSIVE")  # as while the indexer runs
    context = pushed(user, ERROR.replace("/a/app.py", "/b/other.py"))
    writer.close()
    states = ("same.py (unchanged since)", "new.py (changed since)", "gone.py (gone since)")
    assert all(part in context for part in (fix["date"], "Evidence", *states))
    assert (context.count("\n"), context.count("</"), pushed(user)) == (4, 1, "")


@pytest.mark.parametrize(
    "output",
    [
        "Exit code 1",
        "AssertionError: assert 1 == 2",
        "2 failed, 3 passed in 1.2s",
        "make: *** [all] Error 2",
        "error: test failed",
    ],
)
def test_a_commonplace_error_is_not_distinctive(output):
    assert distinctive(output) == {}


def test_an_error_is_the_same_in_another_folder_and_line_but_not_with_another_status():
    def keys(*parts):
        return set(
            distinctive("\x1b[31m{}/api.ts:{}: error: webhook gateway answered {}\x1b[0m".format(*parts))
        )

    assert keys("/a/src", 12, 502) == keys("/b", 340, 502) != keys("/a/src", 12, 401)
