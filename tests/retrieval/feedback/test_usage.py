"""Usage, outcomes and a page's life, from real hook calls and indexed transcripts."""

import json
import os
import time
from pathlib import Path

import pytest

from recall.core._times import iso
from tests.extraction.transcripts import Transcript
from tests.user import KAFKA_PROMPT, repository, write

ID = "kafka-rebalance"
ERROR = "org.apache.kafka.clients.consumer.CommitFailedException: offsets cannot be committed"
OTHER_ERROR = "ModuleNotFoundError: No module named 'wombat_tools'"
NEAR = "please document the kafka consumer rebalancing"
DAY = 86_400


def usage(user, *flags):
    data = user.recall("usage", "--json", *flags).data
    return data, {page["id"]: page for page in data["pages"]}


def outcome(user, *flags, name=ID):
    return usage(user, "--outcomes", *flags)[1][name]


def old_page(user, days=10, **fields):
    return user.page(generated={"by": "human:test", "at": iso(time.time() - days * DAY)}, **fields)


def failed(user, error=ERROR, **options):
    session = Transcript(user, **options).prompt("run it").fail("make run", error)
    user.recall("index")
    return session


def test_each_fate_is_counted_by_page_and_agent_with_its_tokens(user):
    user.page()
    user.page("second", title="Another", symptoms=[], tags=[], acts=["^make"])
    user.page("third", title="A third", symptoms=[], tags=[], acts=["^make"])
    user.page("idle", title="Idle", symptoms=["wombat burrow collapses"], tags=[])
    user.recall("config", "set", "push.max_pages", "1")
    sizes = [len(user.prompt(agent=agent).context.encode()) for agent in ("claude", "pi", "pi")]
    assert user.prompt(NEAR).context == ""
    sizes.append(len(user.act("make all").context.encode()))

    data, pages = usage(user)
    assert (data["prompts"], data["prompt_pushes"], data["tool_pushes"]) == (4, 3, 1)
    assert data["tokens"] == round(sum(sizes) / 4) and pages[ID]["tokens"] == round(sum(sizes[:3]) / 4)
    assert [(one["agent"], one["prompts"]) for one in data["agents"]] == [("claude", 2), ("pi", 2)]
    assert pages[ID]["pushed_by_agent"] == {"claude": 1, "pi": 2}
    assert [wording["text"] for wording in pages[ID]["wordings"]] == [NEAR]
    assert [pages[name]["state"] for name in ("second", "third", "idle")] == [
        "pushed",
        "lost",
        "never_scored",
    ]
    text = user.recall("usage").out
    assert NEAR in text and "Never scored: idle" in text
    assert usage(user, "--agent", "pi")[1][ID]["pushed"] == 2
    assert usage(user, "--since", "2999-01-01")[0]["prompts"] == 0


def test_a_guard_that_stops_an_action_is_in_use(user):
    user.arm()
    user.act("git push --force")
    page = usage(user)[1]["no-force"]
    assert (page["state"], page["guarded"], outcome(user, name="no-force")["outcome"]) == (
        "guarded",
        1,
        "working",
    )


def test_another_vaults_or_projects_calls_do_not_count(user, monkeypatch):
    assert "has not run" in user.recall("usage").out
    user.page()
    user.prompt()
    other = write(user.home / "other" / "concepts" / f"{ID}.md", user.page().read_bytes()).parent.parent
    assert usage(user, "--vault", other)[1][ID]["pushed"] == 0
    monkeypatch.chdir(repository(user.home / "api"))
    assert [usage(user, *flags)[1][ID]["pushed"] for flags in ([], ["--all-projects"])] == [0, 1]


@pytest.mark.parametrize(
    ("is_pushed", "error", "expected"),
    [
        (True, OTHER_ERROR, "working"),
        (True, ERROR, "not_landing"),
        (False, ERROR, "retrieval_broken"),
        (False, OTHER_ERROR, "dormant"),
    ],
)
def test_the_four_outcomes(user, is_pushed, error, expected):
    old_page(user)
    session = failed(user, error)
    user.prompt(KAFKA_PROMPT if is_pushed else "run it", session=session.id)
    found = outcome(user)
    assert found["outcome"] == expected
    assert [one["session"] for one in found["recurrences"]] == [session.id] * (error == ERROR)
    advice = {"not_landing": "recall page triggers", "retrieval_broken": "recall tune add-symptom"}.get(
        expected, ID
    )
    assert advice in user.recall("usage", "--outcomes").out


def test_only_errors_after_the_page_in_its_project_count_once_a_session(user):
    old_page(user, project="example.com/acme/shop")
    failed(user, days_ago=20)
    failed(user, folder=repository(user.home / "api"))
    assert outcome(user, "--all-projects")["outcome"] == "dormant"
    failed(user, days_ago=3).fail("make again", ERROR)
    user.recall("index")
    found = outcome(user)
    assert len(found["recurrences"]) == 1 and "hook log lacks" in found["move"]
    assert outcome(user, "--since", "2d")["outcome"] == "dormant"


def test_a_page_that_is_pushed_only_since_its_problem_came_is_not_blamed(user):
    old_page(user)
    user.prompt("run it", session=failed(user).id)
    user.prompt()
    assert "before its first push" in outcome(user)["move"]
    assert outcome(user, "--since", "1h")["outcome"] == "working"


def test_a_rewrite_starts_the_count_afresh(user):
    old_page(user)
    failed(user)
    page = user.recall("show", ID, "--json").data
    rewrite = {"op": "rewrite", "id": ID, "description": page["description"], "body": "Clearer."}
    user.recall("add", "-", stdin=json.dumps({"operations": [rewrite]}))
    assert outcome(user)["outcome"] == "dormant"


def test_a_page_with_no_date_is_as_old_as_its_file(user):
    path = user.page()
    failed(user)
    assert outcome(user)["outcome"] == "dormant"
    os.utime(path, (time.time() - 5 * DAY,) * 2)
    assert outcome(user)["outcome"] == "retrieval_broken"


def test_an_error_that_the_symptoms_miss_is_known_by_a_quote_or_by_the_session_that_taught_it(user):
    teacher = failed(user, days_ago=20).fail("make other", OTHER_ERROR)
    fields = {"symptoms": ["worker is kicked out"], "tags": ["kafka", "CommitFailedException"]}
    old_page(user, name="quoting", body=f"It says `{ERROR}`.", **fields)
    old_page(
        user, name="citing", body=f"## Evidence\n\n* session {teacher.id} (claude, 2020-01-01)", **fields
    )
    old_page(user, name="neither", **fields)
    failed(user, OTHER_ERROR)
    assert {page["outcome"] for page in usage(user, "--outcomes")[1].values()} == {"dormant"}
    failed(user)
    found = {name: page["outcome"] for name, page in usage(user, "--outcomes")[1].items()}
    assert found == {"quoting": "retrieval_broken", "citing": "retrieval_broken", "neither": "dormant"}


def test_only_evidence_that_is_newer_than_the_page_counts(user):
    older, newer = failed(user, OTHER_ERROR, days_ago=20), failed(user, OTHER_ERROR)
    old_page(
        user, body="## Evidence\n\n* the first ticket\n* an outage on 2020-03-01\n* it expires on 2999-01-01"
    )
    user.recall("add", "-", stdin=json.dumps({"operations": [{"op": "update", "id": ID, "tags": ["mq"]}]}))
    assert outcome(user)["outcome"] == "dormant"

    case = {"op": "add", "type": "case", "id": "night", "title": "The night", "description": "It fell over."}
    recent = [newer.id, "the second ticket", f"an outage on {iso(time.time() - DAY)[:10]}"]
    update = {"op": "update", "id": ID, "evidence": [older.id, *recent, "night"]}
    user.recall("add", "-", stdin=json.dumps({"operations": [case, update]}))
    found = {one["text"] for one in outcome(user)["recurrences"]}
    assert found == {*recent, "[The night](/cases/night.md)"}


def test_what_came_again_before_a_rotated_logs_start_is_not_judged(user):
    old_page(user)
    failed(user)
    user.prompt("run it")
    assert outcome(user)["outcome"] == "retrieval_broken"
    Path(user.storage.hook_log).rename(user.storage.hook_log + ".3")
    assert outcome(user)["outcome"] == "dormant"


def test_a_life_has_the_chain_the_pushes_and_what_came_after(user):
    old_page(user)
    new = user.recall("supersede", ID, "Raise max.poll.interval.ms.", "--json").data["id"]
    user.prompt(agent="pi")
    user.recall("report", new, "wrong", "It did not help.")
    life = user.recall("show", new, "--life", "--json").data
    assert [page["id"] for page in life["chain"]] == [ID, new] and life["outcome"] == "working"
    assert [event["kind"] for event in life["events"]] == ["written", "pushed", "reported wrong"]
    assert (life["events"][1]["agent"], life["events"][1]["text"]) == ("pi", KAFKA_PROMPT)
    text = user.recall("show", ID, "--life").out
    assert f"{ID} -> {new}" in text and "retired" in text and "not pushed: superseded" in text


def test_a_chain_that_loops_ends(user):
    user.page("one", superseded_by="two")
    user.page("two", superseded_by="one")
    assert len(user.recall("show", "one", "--life", "--json").data["chain"]) == 2
