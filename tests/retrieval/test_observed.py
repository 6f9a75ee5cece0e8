import os
import re
import shutil
import time
from pathlib import Path

import pytest

from recall.adapters import _events
from recall.core._paths import short_hash
from recall.core._scope import named_vault_record
from recall.launcher import _rehearsal
from recall.retrieval._verdict import decide
from recall.retrieval._wake import wake
from recall.vault._catalog import open_catalog
from tests.extraction.transcripts import Transcript
from tests.user import eventually, repository, write

GOAL = "The goal is to ship the checkout page."
BAN = "Never push to main."
CORRECTION = "No, use pnpm instead of npm."


@pytest.fixture
def sessions(user):
    made = [Transcript(user, days_ago=days).prompt("hello").reply("Done.") for days in (3, 2)]
    made[0].prompt(CORRECTION).prompt(BAN).prompt("Never mention my divorce.")
    made[1].prompt(CORRECTION).prompt(GOAL)
    Transcript(user, folder=repository(user.home / "other")).prompt("Never use tabs.")
    user.recall("index")
    return made


def test_the_brief_has_dated_observations_within_its_budget(user, sessions):
    brief = user.recall("wake").out
    assert "Observed in earlier sessions" in brief and "Correction in 2 sessions, 20" in brief
    assert all(text in brief for text in (GOAL, BAN, CORRECTION))
    assert "divorce" not in brief and "tabs" not in brief
    assert all(len(user.recall("wake", "--max-chars", most).out) <= most for most in (0, 130, 250))
    user.recall("config", "set", "profile.personal", "true")
    assert "divorce" in user.recall("wake").out
    user.recall("config", "set", "profile.in_brief", "false")
    assert "Observed" not in user.recall("wake").out


def test_it_follows_indexing_and_forgetting(user, sessions):
    Transcript(user).prompt("hello").reply("Hi.").prompt("Never edit the lockfile.")
    user.recall("index")
    user.recall("sessions", "forget", sessions[0].id)
    brief = user.recall("wake").out
    assert "lockfile" in brief and BAN not in brief and CORRECTION not in brief


def test_another_vaults_session_and_a_personal_title_are_not_in_the_brief(user):
    session = Transcript(user).prompt(BAN)
    Transcript(user).prompt("My son broke the build.")
    user.recall("index")
    assert BAN in user.recall("wake").out
    write(Path(named_vault_record(user.storage, "claude", session.id)), short_hash("another vault"))
    assert user.recall("wake").out == ""


def test_a_broken_config_costs_only_the_lines_from_the_history(user, sessions):
    user.recall("decide", "Money is kept in cents.", "--claim-key", "money")
    scope = user.scope()
    write(Path(user.storage.config_file), "[broken")
    with open_catalog(scope.home, scope.vault) as catalog:
        brief = wake(catalog, scope, 1600)[0]
    assert "cents" in brief and BAN not in brief


@pytest.mark.slow
def test_the_hook_gives_them_at_the_start(user, sessions):
    start = {"hook_event_name": "SessionStart", "session_id": "one", "source": "startup"}
    assert eventually(lambda: BAN in str(user.hook(start | {"session_id": os.urandom(4).hex()})))
    assert user.log()[-1]["event"] == _events.SESSION_START


def test_a_brief_that_is_late_for_the_start_comes_with_the_first_prompt(user, sessions):
    def decided(kind, patience):
        event = _rehearsal.prompt("hello")
        event.kind, event.session = kind, "one"
        return decide(event, user.scope(), {"agent": "claude"}, time.monotonic() + patience).context

    _rehearsal.compile_now(user.scope())
    assert not decided(_events.SESSION_START, 0)
    assert BAN in decided(_events.PROMPT, 20) and not decided(_events.PROMPT, 20)


def test_what_a_person_hid_or_rejected_leaves_the_brief_and_stays_hidden_after_a_restore(user, sessions):
    lines = user.recall("profile", "operator", "--minimal").out.splitlines()
    [line] = [line for line in lines if BAN in line]
    user.recall("profile", "--hide", re.search(r"\bp[0-9a-f]{8}\b", line)[0])
    [proposal] = user.recall("review", "--json").data["items"]
    user.recall("review", "reject", proposal["id"])
    assert "push to main" not in user.recall("profile", "--entity", "main").out

    user.recall("backup", "--out", saved := user.home / "saved.zip")
    shutil.rmtree(user.storage.data)
    user.recall("backup", "--restore", saved)
    brief = user.recall("wake").out
    assert GOAL in brief and BAN not in brief and CORRECTION not in brief
