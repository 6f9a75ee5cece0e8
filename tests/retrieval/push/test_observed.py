import re
import shutil
from pathlib import Path

import pytest

from recall.actions._pages.briefing import woken
from recall.adapters._base import events
from recall.core._lean.paths import short_hash
from recall.core._lean.scope import named_vault_record
from tests.extraction.transcripts import Transcript
from tests.user import repository, write

GOAL = "The goal is to ship the checkout page."
BAN = "Never push to main."
CORRECTION = "No, use pnpm instead of npm."


@pytest.fixture
def sessions(user):
    made = [Transcript(user, days_ago=days).prompt("hello").reply("Done.") for days in (3, 2)]
    made[0].prompt(CORRECTION).prompt(BAN).prompt("Never mention my divorce.")
    made[1].prompt(CORRECTION).prompt(BAN).prompt("Never mention my divorce.").prompt(GOAL)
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
    assert BAN not in brief and CORRECTION not in brief
    assert "lockfile" not in brief, "a ban that was said once"
    Transcript(user).prompt("hello").reply("Hi.").prompt("Never edit the lockfile.")
    user.recall("index")
    assert "lockfile" in user.start_session().context


def test_another_vaults_session_and_a_personal_title_are_not_in_the_brief(user):
    session, _ = (Transcript(user, days_ago=days).prompt(BAN) for days in (2, 3))
    Transcript(user).prompt("My son broke the build.")
    user.recall("index")
    assert BAN in user.recall("wake").out
    write(Path(named_vault_record(user.storage, "claude", session.id)), short_hash("another vault"))
    woken = user.recall("wake")
    assert woken.out == "" and "My son" not in woken.err


def test_a_broken_config_costs_only_the_lines_from_the_history(user, sessions):
    user.recall("decide", "Money is kept in cents.", "--claim-key", "money")
    scope = user.scope()
    write(Path(user.storage.config_file), "[broken")
    brief = woken(scope).text
    assert "cents" in brief and BAN not in brief


def test_the_hook_gives_them_at_the_start_as_reference(user, sessions):
    context = user.start_session().context
    assert BAN in context and "standing instructions" not in context
    assert user.log()[-1]["event"] == events.SESSION_START


def test_what_a_person_hid_or_rejected_leaves_the_brief_and_stays_hidden_after_a_restore(user, sessions):
    lines = user.recall("profile", "operator", "--minimal").out.splitlines()
    [line] = [line for line in lines if BAN in line]
    user.recall("profile", "--hide", re.search(r"\bp[0-9a-f]{8}\b", line)[0])
    [proposal] = [one for one in user.recall("review", "--json").data["items"] if "pnpm" in str(one)]
    user.recall("review", "reject", proposal["id"])
    assert "push to main" not in user.recall("profile", "--entity", "main").out

    user.recall("backup", "--out", saved := user.home / "saved.zip")
    shutil.rmtree(user.storage.data)
    user.recall("backup", "--restore", saved)
    brief = user.recall("wake").out
    assert GOAL in brief and BAN not in brief and CORRECTION not in brief
